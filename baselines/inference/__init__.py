"""Execution of the learned baselines' networks: in Torch, in Torch with Numba layers, or in OpenVINO."""
