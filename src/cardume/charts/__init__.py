"""One definition of each chart and map, for notebooks and image files alike."""
