"""TFill with its refinement network. `load` adds that network when it receives a fourth checkpoint."""

from baselines.methods.tfill_coarse import inpaint, load

__all__ = ["inpaint", "load"]
