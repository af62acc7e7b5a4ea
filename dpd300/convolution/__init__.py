"""Numba convolutions, shared by the feature networks and the learned baselines.

Each takes a weight in Torch's layout and is then called on one float32 feature map of shape (H, W, C). The kernels
check no bounds, so callers must meet the stated limits and pass C-contiguous arrays.
"""
