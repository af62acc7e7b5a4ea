"""Decoding, resampling and encoding of images and masks. No other module decodes an image."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
lazy import cv2

from dpd300.errors import BenchmarkError

type RgbImage = NDArray[np.uint8]
"""Shape (H, W, 3), values from 0 to 255, with the EXIF orientation applied."""
type Mask = NDArray[np.bool_]
"""Shape (H, W), true where pixels are to be replaced."""
type Size = tuple[int, int]
"""Width and height, in pixels."""
type ImageSource = bytes | Image.Image | NDArray[np.generic]
"""A file's content, a PIL image, or a `uint8` or boolean array of shape (H, W), (H, W, 3) or (H, W, 4)."""

MAX_PIXELS = 64_000_000
ASPECT_RATIO_TOLERANCE = 0.02
"""The maximum relative difference between two aspect ratios that are treated as equal."""

# Some of Pillow's other decoders start external programs, so only these are used on untrusted files.
FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "GIF", "AVIF", "PPM", "JPEG2000")
IMAGE_EXTENSIONS = frozenset(
    {"png", "jpg", "jpeg", "jpe", "jfif", "webp", "bmp", "tif", "tiff", "gif", "avif", "ppm", "pgm", "pbm", "jp2"}
)
_LOSSY_FORMATS = ("JPEG", "MPO")
# Only the EXIF orientations that swap width and height.
_TRANSPOSE_BY_ORIENTATION = frozendict(
    {
        5: Image.Transpose.TRANSPOSE,
        6: Image.Transpose.ROTATE_270,
        7: Image.Transpose.TRANSVERSE,
        8: Image.Transpose.ROTATE_90,
    }
)


class ImageError(BenchmarkError):
    """An image is invalid. The message is a predicate, such as "is truncated", for `prefix_errors` to complete."""


@contextmanager
def prefix_errors(name: str) -> Iterator[None]:
    """Convert an `ImageError` raised in the block to a `BenchmarkError` whose message starts with `name`."""
    try:
        yield
    except ImageError as error:
        raise BenchmarkError(f"{name} {error}") from None


def decode_image(source: ImageSource) -> RgbImage:
    """Decode `source` to `uint8` RGB of shape (H, W, 3), with the EXIF orientation applied.

    16-bit values keep their high byte, and an opaque alpha channel is dropped.

    Raises:
        ImageError: `source` is unreadable, has more than `MAX_PIXELS` pixels, or has a transparent pixel.
    """
    with _translate_decoder_errors():
        image = _to_8_bit(_open_oriented_image(source))
        if image.has_transparency_data:
            image = image.convert("RGBA")
            if image.getchannel("A").getextrema() != (255, 255):
                raise ImageError("has transparent pixels; save it as RGB without an alpha channel")
        return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def decode_rgba_image(source: ImageSource) -> NDArray[np.uint8]:
    """Decode `source` as `decode_image` does, but to RGBA of shape (H, W, 4), and allow transparent pixels."""
    with _translate_decoder_errors():
        return np.asarray(_to_8_bit(_open_oriented_image(source)).convert("RGBA"))


def read_stored_size(source: ImageSource) -> Size:
    """Return the size in the header of `source`, without decoding pixels or applying the EXIF orientation."""
    with _translate_decoder_errors():
        return _open_image(source).size


def decode_mask(source: ImageSource) -> Mask:
    """Decode `source` to a boolean array of shape (H, W), with the EXIF orientation applied.

    A pixel is true if its grey level, multiplied by its alpha, is above half the type's range. A lossless mask with
    only the values 0 and 1 is true at 1.

    Raises:
        ImageError: `source` is unreadable, or has more than `MAX_PIXELS` pixels.
    """
    with _translate_decoder_errors():
        image = _open_oriented_image(source)
        if image.mode.startswith("I"):
            gray, max_level = np.asarray(image), 65535
        elif image.has_transparency_data:
            gray, max_level = np.asarray(image.convert("RGBA").convert("LA").convert("La"))[..., 0], 255
        else:
            gray, max_level = np.asarray(_to_8_bit(image).convert("L")), 255
        if image.format not in _LOSSY_FORMATS and gray.max() == 1:
            max_level = 1
        return gray > max_level // 2


def decode_mask_for_photo(source: ImageSource, photo: ImageSource) -> Mask:
    """Decode the mask `source`, and resample it to the (H, W) of `decode_image(photo)`.

    A mask whose aspect ratio matches only the photo's stored pixels is first given the photo's EXIF orientation.

    Raises:
        ImageError: The mask is unreadable, or its aspect ratio differs from the photo's.
    """
    mask = decode_mask(source)
    with _translate_decoder_errors():
        stored_photo = _open_image(photo)
        transpose = _TRANSPOSE_BY_ORIENTATION.get(stored_photo.getexif().get(ExifTags.Base.Orientation, 1))
    photo_size = stored_photo.size if transpose is None else (stored_photo.height, stored_photo.width)
    if transpose is not None and not _has_same_aspect_ratio(get_size(mask), photo_size):
        transposed_mask = np.asarray(Image.fromarray(mask).transpose(transpose))
        if _has_same_aspect_ratio(get_size(transposed_mask), photo_size):
            mask = transposed_mask
    return resize_same_aspect(mask, photo_size)


def resize_same_aspect[T: np.generic](pixels: NDArray[T], size: Size) -> NDArray[T]:
    """Resample `pixels`, an image (H, W, 3) or a mask (H, W), to the `size` of its photo, as `stretch_image` does.

    Raises:
        ImageError: The aspect ratios differ by more than `ASPECT_RATIO_TOLERANCE`.
    """
    if not _has_same_aspect_ratio(get_size(pixels), size):
        raise ImageError(
            f"is {format_size(get_size(pixels))}, a different aspect ratio from its {format_size(size)} photo"
        )
    return stretch_image(pixels, size)


def stretch_image[T: np.generic](pixels: NDArray[T], size: Size) -> NDArray[T]:
    """Resample `pixels` to `size`: a `uint8` image (H, W, 3) with Lanczos, or a mask (H, W) by nearest neighbour.

    Returns `pixels` itself, not a copy, if it already has that size.
    """
    if get_size(pixels) == size:
        return pixels
    resampling = Image.Resampling.NEAREST if pixels.dtype == bool else Image.Resampling.LANCZOS
    return np.asarray(Image.fromarray(pixels).resize(size, resampling))


def paste_hole(photo: RgbImage, output: RgbImage, mask: Mask) -> RgbImage:
    """Return a copy of `photo` (H, W, 3) with the pixels of `output` (H, W, 3) where `mask` (H, W) is true."""
    result = photo.copy()
    np.copyto(result, output, where=mask[..., None])
    return result


def encode_png(pixels: RgbImage | Mask, *, compressed: bool = True) -> bytes:
    """Return a PNG without metadata, so that every decoder reads the same pixels.

    Args:
        pixels: A `uint8` RGB image (H, W, 3), or a boolean mask (H, W), which is stored as 0 and 255.
        compressed: If false, the file is larger, but several times as fast to write and to read.
    """
    levels = pixels.astype(np.uint8, copy=False)
    stored_pixels = levels * 255 if pixels.dtype == bool else cv2.cvtColor(levels, cv2.COLOR_RGB2BGR)
    if compressed:
        # With this filter, OpenCV's files are slightly larger than Pillow's, and twice as fast to write and to read.
        parameters = [cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_UP]
    else:
        parameters = [cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE, cv2.IMWRITE_PNG_COMPRESSION, 0]
    return cv2.imencode(".png", stored_pixels, parameters)[1].tobytes()


def get_size(pixels: NDArray[np.generic]) -> Size:
    """Return (W, H) for `pixels` of shape (H, W) or (H, W, channels)."""
    return pixels.shape[1], pixels.shape[0]


def format_size(size: Size) -> str:
    """Return `size` as text, such as "640x480"."""
    return f"{size[0]}x{size[1]}"


def _has_same_aspect_ratio(first: Size, second: Size) -> bool:
    return abs(first[0] * second[1] / (first[1] * second[0]) - 1) <= ASPECT_RATIO_TOLERANCE


@contextmanager
def _translate_decoder_errors() -> Iterator[None]:
    try:
        yield
    except ImageError, MemoryError:
        raise
    except UnidentifiedImageError:
        raise ImageError("is not an image in a supported format; save it as PNG") from None
    except Image.DecompressionBombError:
        raise _make_pixel_limit_error() from None
    except Exception as error:  # On damaged files Pillow raises OSError, SyntaxError, ValueError, struct.error...
        raise ImageError(f"is truncated or damaged ({error}); save it again") from error


def _make_pixel_limit_error() -> ImageError:
    return ImageError(f"is larger than the limit of {MAX_PIXELS // 10**6} megapixels")


def _open_image(source: ImageSource) -> Image.Image:
    if isinstance(source, Image.Image):
        image = source
    elif isinstance(source, bytes):
        image = Image.open(io.BytesIO(source), formats=FORMATS)
    else:
        array = np.asarray(source)
        if array.dtype not in (np.uint8, np.bool_) or array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)):
            raise ImageError(f"is {array.dtype} of shape {array.shape}; pass uint8 of shape (height, width, 3)")
        image = Image.fromarray(array)
    if image.width * image.height > MAX_PIXELS:
        raise _make_pixel_limit_error()
    return image


def _open_oriented_image(source: ImageSource) -> Image.Image:
    """Open `source` and apply its EXIF orientation, without modifying a PIL image that belongs to the caller."""
    image = _open_image(source)
    if image is source:
        return ImageOps.exif_transpose(image)
    ImageOps.exif_transpose(image, in_place=True)
    return image


def _to_8_bit(image: Image.Image) -> Image.Image:
    if image.mode == "F":
        raise ImageError("has floating-point values, whose range is unknown; save it with 8 bits per channel")
    if image.mode.startswith("I"):
        # Pillow's `convert` clips 16-bit grey. Taking the high byte matches how it decodes 16-bit colour.
        return Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    return image
