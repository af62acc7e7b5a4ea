"""Thread pools, device selection and Numba compilation."""
