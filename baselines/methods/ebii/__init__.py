"""Criminisi, Pérez and Toyama, "Region Filling and Object Removal by Exemplar-Based Image Inpainting" (2004).

The hole is filled one 9×9 patch at a time. The target is the patch with the highest priority on the fill front, and
its unfilled pixels are copied from the source patch that best matches its known pixels.
"""

from baselines.methods.ebii.region_filling import inpaint

__all__ = ["inpaint"]
