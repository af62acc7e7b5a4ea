"""The registry of baselines. To add one, write a module in `baselines.methods` and add an entry to `METHODS`."""

from baselines.metadata import MAX_NETWORK_PIXELS, Method
from baselines.weights import sources
from dpd300.errors import BenchmarkError
lazy from baselines.weights.cache import find_missing_files

__all__ = ["METHODS", "Method", "get_method", "is_ready"]

_NON_COMMERCIAL = "It is for non-commercial use only."
_TFILL_PAPER = "Zheng, Cham, Cai and Phung, 2022"
_TFILL_LICENCE = "MIT, for research and teaching only"


METHODS = frozendict(
    (method.name, method)
    for method in (
        Method("unedited", "The photo as it is", "", "MIT", reads_masked_pixels=True),
        Method("ebii", "Exemplar-Based Inpainting", "Criminisi, Pérez and Toyama, 2004", "MIT"),
        Method("ct", "Coherence Transport", "Bornemann and März, 2007", "MIT"),
        Method("fm", "Fast Marching", "Telea, 2004", "Apache-2.0 (OpenCV)"),
        Method("fd", "Fluid Dynamics (Navier-Stokes)", "Bertalmío, Bertozzi and Sapiro, 2001", "Apache-2.0 (OpenCV)"),
        Method("patchmatch", "PatchMatch", "Wexler et al., 2007; Barnes et al., 2009", "MIT"),
        Method(
            "crfill",
            "CR-Fill",
            "Zeng, Lin, Lu and Patel, 2021",
            "CC BY-NC 4.0",
            resize_note="works at 2 megapixels",
            max_native_pixels=MAX_NETWORK_PIXELS,
            weights=(sources.CRFILL,),
            restriction=_NON_COMMERCIAL,
        ),
        Method(
            "deepfill_v2",
            "DeepFill v2",
            "Yu et al., 2019",
            "CC BY-NC 4.0",
            resize_note="works at 1 megapixel",
            max_native_pixels=1024**2,
            weights=(sources.DEEPFILL,),
            restriction=_NON_COMMERCIAL,
        ),
        Method(
            "hifill",
            "HiFill",
            "Yi et al., 2020",
            "BSD-3-Clause",
            resize_note="fills at 512×512 and adds detail at 3072×3072",
            max_native_pixels=512**2,
            weights=(sources.HIFILL,),
        ),
        Method(
            "rn",
            "Region Normalization",
            "Yu et al., 2020",
            "MIT",
            resize_note="works at 2 megapixels",
            max_native_pixels=MAX_NETWORK_PIXELS,
            weights=(sources.RN,),
        ),
        Method(
            "tfill_coarse",
            "TFill, coarse",
            _TFILL_PAPER,
            _TFILL_LICENCE,
            resize_note="fills at 256×256",
            max_native_pixels=256**2,
            weights=sources.TFILL_COARSE,
            restriction=_NON_COMMERCIAL,
        ),
        Method(
            "tfill_refined",
            "TFill, refined",
            _TFILL_PAPER,
            _TFILL_LICENCE,
            resize_note="works with the short side at 512 pixels",
            max_native_pixels=512**2,
            weights=sources.TFILL_REFINED,
            restriction=_NON_COMMERCIAL,
        ),
        Method(
            "lama",
            "LaMa",
            "Suvorov et al., 2022",
            "Apache-2.0",
            resize_note="works at 2 megapixels",
            max_native_pixels=MAX_NETWORK_PIXELS,
            weights=(sources.LAMA,),
        ),
        Method(
            "migan",
            "MI-GAN",
            "Sargsyan et al., 2023",
            "MIT",
            resize_note="works at 512×512",
            max_native_pixels=512**2,
            weights=(sources.MIGAN,),
        ),
    )
)


def get_method(name: str) -> Method:
    """Return the baseline called `name`, in any letter case. Raises `BenchmarkError` if there is none."""
    if method := METHODS.get(name.lower()):
        return method
    raise BenchmarkError(f"There is no method {name!r}; choose from {', '.join(METHODS)}")


def is_ready(method: Method) -> bool:
    """Return whether `method` can run without a download: it has no weights, or all of them are cached."""
    return not find_missing_files(method.weights)
