"""How many groups there are, whether they are real, and whether k-means suits their shape."""
