"""Multi-scale patch voting (Wexler, Shechtman and Irani, 2007) with the PatchMatch search (Barnes et al., 2009).

At each level of an image pyramid, from coarse to fine, two steps alternate: the search improves a nearest-neighbour
field from the patches that overlap the hole to known patches, and the matched patches vote on the hole's pixels.

The patch distance includes texture features (Newson et al., 2017). With colour alone, a blurred vote matches smooth
patches, which blur the next vote further. The colour discontinuities that remain between copied regions and at the
hole's boundary are removed as in Poisson image editing (Pérez et al., 2003).
"""

from baselines.methods.patchmatch.multiscale import inpaint

__all__ = ["inpaint"]
