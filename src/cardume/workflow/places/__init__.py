"""Where the rows of a table lie."""
