"""Kernels for clusters under demands: connected regions, and limits on size."""
