"""Masks from point and box prompts."""
