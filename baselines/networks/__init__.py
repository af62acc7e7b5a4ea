"""The learned baselines' networks, for inference with a batch size of 1.

Images and features have the shape (1, C, H, W). `hole` is a (1, 1, H, W) mask that is 1 in the hole, and `known` is its
complement. Attribute names form the state dict's keys, which each method's `RENAMING` maps to its checkpoint's.
"""
