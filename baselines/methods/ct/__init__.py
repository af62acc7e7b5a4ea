"""Coherence transport: Bornemann and März, "Fast Image Inpainting Based on Coherence Transport" (2007).

Each hole pixel is set once, in fast marching order from the boundary inwards, to a weighted mean of the known pixels
around it. The weights concentrate along the coherence direction, in which the known pixels vary least, so edges are
transported into the hole.
"""

from baselines.methods.ct.transport import inpaint

__all__ = ["inpaint"]
