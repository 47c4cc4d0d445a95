"""Serial Numba kernels that release the GIL; threads are added one layer up."""
