"""Sums over arrays of rows, which know nothing of files or of the search."""
