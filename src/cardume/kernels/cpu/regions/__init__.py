"""Kernels that cut a graph of areas into connected regions."""
