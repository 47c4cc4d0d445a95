"""From a file or a data frame to its clusters, in one call."""
