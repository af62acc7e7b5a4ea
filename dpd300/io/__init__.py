"""Decoding and encoding of images, archives and CSV, and atomic file writes."""
