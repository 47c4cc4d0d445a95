"""Cutting a graph of areas into connected regions."""
