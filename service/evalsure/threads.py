"""A matrix product's last bits depend on how many threads BLAS uses, so it gets one."""

ONE_BLAS_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
"""Environment variables, which count only if they are set before NumPy is imported."""
