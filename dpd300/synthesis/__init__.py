"""Synthetic triplets: cut-outs composited into scenes."""
