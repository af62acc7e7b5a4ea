"""Inception v3 features for FID and KID."""
