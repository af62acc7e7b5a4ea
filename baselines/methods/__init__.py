"""One module or subpackage for each method in the registry, with the method's name.

A method without weights defines `inpaint(image, mask, **options)`. A learned method defines `load(paths, device)` and
`inpaint(model, image, mask, **options)`, where `paths` are the files of `Method.weights`, in order, and `model` is the
result of `load`. `image` is (H, W, 3) RGB `uint8`. `mask` is (H, W) boolean, true in the hole, with at least one true
and one false pixel. Only the hole is taken from the output, which is an image like the input.
"""
