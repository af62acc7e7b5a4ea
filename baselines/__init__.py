"""Reference inpainting methods: `baselines.load("fm")(image, mask)`."""

from baselines.registry import METHODS, Method
lazy from baselines.loader import load

__all__ = ["METHODS", "Method", "load"]
