"""Kernels for NVIDIA cards, in Triton. Arguments in capitals are fixed when they compile."""
