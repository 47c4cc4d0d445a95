"""Clustering algorithms, each written once against the blocks."""
