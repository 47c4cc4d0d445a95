"""The steps from a table to its clusters: choose columns, scale, search, describe."""
