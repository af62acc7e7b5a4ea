"""The learned baselines' checkpoints: their sources, the cache, downloads, and strict loading."""
