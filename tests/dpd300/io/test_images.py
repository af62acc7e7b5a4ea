import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image

from dpd300.io.images import ImageError, decode_image, decode_mask, decode_mask_for_photo, encode_png
from tests.helpers.files import decode_with_pillow, encode_with_pillow, make_texture

IMAGE = make_texture(0, 24, 16)
MASK = IMAGE[..., 0] > 128


def encode_with_clockwise_orientation(pixels):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return encode_with_pillow(pixels, exif=exif)


def make_opaque_rgba_image():
    return np.dstack([IMAGE, np.full(MASK.shape, 255, np.uint8)])


def make_inverted_palette_mask():
    image = Image.fromarray((~MASK).astype(np.uint8)).convert("P")
    image.putpalette([255, 255, 255, 0, 0, 0])
    return image


def test_exif_orientation_is_applied():
    assert np.array_equal(decode_image(encode_with_clockwise_orientation(IMAGE)), np.rot90(IMAGE, -1))


@pytest.mark.parametrize("mask", [MASK, np.rot90(MASK, -1)], ids=["stored orientation", "displayed orientation"])
def test_a_mask_in_either_orientation_aligns_with_a_rotated_photo(mask):
    mask_png, photo_png = encode_with_pillow(np.ascontiguousarray(mask)), encode_with_clockwise_orientation(IMAGE)
    assert np.array_equal(decode_mask_for_photo(mask_png, photo_png), np.rot90(MASK, -1))


def test_16_bit_values_are_scaled_and_not_clipped():
    gray = IMAGE[..., 0]
    assert np.array_equal(decode_image(encode_with_pillow(gray.astype(np.uint16) * 257)), np.dstack([gray] * 3))


def test_an_opaque_alpha_channel_is_dropped():
    assert np.array_equal(decode_image(encode_with_pillow(make_opaque_rgba_image())), IMAGE)


def test_one_transparent_pixel_is_rejected():
    rgba = make_opaque_rgba_image()
    rgba[3, 3, 3] = 254
    with pytest.raises(ImageError, match="has transparent pixels"):
        decode_image(encode_with_pillow(rgba))


@pytest.mark.parametrize(
    "mask",
    [
        pytest.param(MASK, id="1-bit"),
        pytest.param(MASK.astype(np.uint8), id="0 and 1"),
        pytest.param(np.where(MASK, 128, 127).astype(np.uint8), id="8-bit threshold"),
        pytest.param(np.where(MASK, 32768, 32767).astype(np.uint16), id="16-bit threshold"),
        pytest.param(np.dstack([np.full_like(IMAGE, 255), MASK.astype(np.uint8) * 255]), id="white on transparent"),
        pytest.param(make_inverted_palette_mask(), id="inverted palette"),
    ],
)
def test_common_mask_encodings_decode_to_the_same_mask(mask):
    assert np.array_equal(decode_mask(encode_with_pillow(mask)), MASK)


@pytest.mark.parametrize("compressed", [True, False])
@pytest.mark.parametrize(("pixels", "expected"), [(IMAGE, IMAGE), (MASK, MASK * 255)], ids=["image", "mask"])
def test_pillow_decodes_an_encoded_png_to_the_same_pixels(pixels, expected, compressed):
    assert np.array_equal(decode_with_pillow(encode_png(pixels, compressed=compressed)), expected)


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    image_format=st.sampled_from(["PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF"]),
    offset=st.integers(0, 400),
    patch=st.binary(max_size=6),
    truncate=st.booleans(),
)
def test_a_damaged_file_decodes_or_raises_an_image_error(image_format, offset, patch, truncate):
    content = encode_with_pillow(IMAGE, image_format)
    try:
        image = decode_image(content[:offset] + patch + (b"" if truncate else content[offset + len(patch) :]))
    except ImageError as error:
        assert str(error).startswith(("is ", "has "))
    else:
        assert (image.dtype, image.shape[2]) == (np.uint8, 3)
