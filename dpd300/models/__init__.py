"""Pretrained networks: their weights, loading and inference."""
