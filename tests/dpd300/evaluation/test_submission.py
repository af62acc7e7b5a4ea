import struct
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import dpd300
from dpd300.dataset.parquet import PublicDataset
from dpd300.evaluation.submission import Submission
from dpd300.workspace import Workspace
from tests.helpers.files import decode_with_pillow, encode_with_pillow, make_zip, read_files, write_files

IGNORED_FILES = dict.fromkeys(["__MACOSX/._1.png", "._2.png", "Thumbs.db", "README.md", ".DS_Store"], b"x")
CENTRAL_HEADER_SIGNATURE = b"PK\x01\x02"
FLAGS_OFFSET, COMPRESSION_METHOD_OFFSET = 8, 10


def rename_files(files, pattern):
    return {pattern.format(int(name.removesuffix(".png"))): png for name, png in files.items()}


def convert_files(files, image_format, extension, mode="RGB", **options):
    return {
        name.removesuffix("png") + extension: encode_with_pillow(
            Image.fromarray(decode_with_pillow(png)).convert(mode), image_format, **options
        )
        for name, png in files.items()
    }


def remove_first_file(files):
    return {name: png for name, png in files.items() if name != "1.png"}


def replace_first_with_symlink(files):
    link = zipfile.ZipInfo("1.png")
    link.external_attr = 0o120777 << 16
    return remove_first_file(files) | {link: "outputs/1.png"}


def replace_first_with_square(files, side):
    return files | {"1.png": encode_with_pillow(Image.new("1", (side, side)))}


def patch_central_headers(content, offset, value):
    """Set the two-byte field at `offset` to `value` in every central directory header of the zip `content`."""
    file_data, *headers = content.split(CENTRAL_HEADER_SIGNATURE)
    start = offset - len(CENTRAL_HEADER_SIGNATURE)
    patched_headers = (header[:start] + struct.pack("<H", value) + header[start + 2 :] for header in headers)
    return CENTRAL_HEADER_SIGNATURE.join([file_data, *patched_headers])


def write_zip(directory, content):
    return write_files(directory, {"outputs.zip": content}) / "outputs.zip"


EQUIVALENT_VARIANTS = {
    "nested": lambda files: rename_files(files, "results/final/{}.png"),
    "upper case": lambda files: rename_files(files, "{}.PNG"),
    "zero-padded": lambda files: rename_files(files, "{:05}.png"),
    "suffix": lambda files: rename_files(files, "{}_mask.png"),
    "prefix": lambda files: rename_files(files, "result_{}.png"),
    "numbered prefix": lambda files: rename_files(files, "v2_{:03}_x1.png"),
    "two extensions": lambda files: rename_files(files, "{}.jpg.png"),
    "backslashes": lambda files: rename_files(files, "out\\{}.png"),
    "parent directories": lambda files: rename_files(files, "../../out/{}.png"),
    "ignored files": lambda files: files | IGNORED_FILES,
    "reversed": lambda files: dict(reversed(files.items())),
    "bmp": lambda files: convert_files(files, "BMP", "bmp"),
    "tiff": lambda files: convert_files(files, "TIFF", "tif"),
    "webp": lambda files: convert_files(files, "WEBP", "webp", lossless=True),
    "alpha": lambda files: convert_files(files, "PNG", "png", "RGBA"),
}
INVALID_ZIPS_BY_MESSAGE = {
    "not a zip": lambda files: b"hello",
    "is truncated": lambda files: make_zip(files)[:-200],
    "1.png is encrypted": lambda files: patch_central_headers(make_zip(files), FLAGS_OFFSET, 1),
    "1.png is compressed with Deflate64": lambda files: patch_central_headers(
        make_zip(files), COMPRESSION_METHOD_OFFSET, 9
    ),
    "1.png is a link": lambda files: make_zip(replace_first_with_symlink(files)),
    "1.png unpacks to 50 MB": lambda files: make_zip(files | {"1.png": bytes(50 * 2**20)}),
    "1.png is larger than the limit of 64 megapixels": lambda files: make_zip(replace_first_with_square(files, 9000)),
    "submit it by itself: inner.zip": lambda files: make_zip({"inner.zip": make_zip(files)}),
    "100,000 files": lambda files: make_zip(dict.fromkeys(map(str, range(100_001)), b""), zipfile.ZIP_STORED),
    # Few files, but a central directory that is as large as that of too many.
    "limit of 100,000": lambda files: make_zip(
        {f"{'x' * 60_000}{number}": b"" for number in range(300)}, zipfile.ZIP_STORED
    ),
}


@pytest.fixture
def get_error_message(tiny_home, tmp_path):
    def check_invalid_zip(content, *, resize=False):
        with pytest.raises(dpd300.SubmissionError) as exception_info:
            dpd300.check(write_zip(tmp_path, content), resize=resize, home=tiny_home)
        return str(exception_info.value)

    return check_invalid_zip


@pytest.mark.parametrize("variant", EQUIVALENT_VARIANTS)
def test_an_equivalent_zip_scores_the_same_without_extraction(
    variant, output_files, expected_result, tiny_home, tmp_path
):
    zip_path = write_zip(tmp_path, make_zip(EQUIVALENT_VARIANTS[variant](output_files)))
    assert dpd300.score(zip_path, home=tiny_home) == expected_result
    assert list(read_files(tmp_path)) == ["outputs.zip"]


def test_a_mapping_of_arrays_scores_the_same(output_arrays, expected_result, tiny_home):
    assert dpd300.score(output_arrays, home=tiny_home) == expected_result


def test_resize_rejects_an_output_above_its_pixel_limit(output_files, get_error_message):
    message = get_error_message(make_zip(replace_first_with_square(output_files, 5000)), resize=True)
    assert "1.png is 5000x5000, expected 97x72" in message
    assert "too large to resize" in message


def test_one_message_lists_every_problem_by_file_name(output_files, get_error_message):
    files = remove_first_file(output_files) | {
        "2.jpg": output_files["2.png"],
        "99.png": output_files["2.png"],
        "3.png": output_files["3.png"][:500],
        "4.png": encode_with_pillow(np.zeros((512, 512, 3), np.uint8)),
        "5.png": encode_with_pillow(np.zeros((72, 101, 4), np.uint8)),
        "6.png": b"text",
    }
    message = get_error_message(make_zip(files))
    for expected in (
        "missing: 1.png",
        "2.jpg, 2.png",
        "99.png",
        "3.png is truncated",
        "4.png is 512x512, expected 100x72",
        "--resize",
        "5.png has transparent",
        "6.png is not",
    ):
        assert expected in message


@pytest.mark.parametrize("expected", INVALID_ZIPS_BY_MESSAGE)
def test_the_error_for_an_invalid_zip_gives_the_cause(expected, output_files, get_error_message):
    assert expected in get_error_message(INVALID_ZIPS_BY_MESSAGE[expected](output_files))


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(-800, 100), st.binary(min_size=1, max_size=4)), min_size=1, max_size=3))
def test_a_damaged_zip_is_rejected_or_has_the_same_pixels(output_files, tiny_home, tmp_path_factory, patches):
    dataset, directory = PublicDataset(Workspace.resolve(tiny_home)), tmp_path_factory.getbasetemp() / "damaged-zip"
    content = bytearray(make_zip(output_files, zipfile.ZIP_STORED))
    expected_hash = Submission(write_zip(directory, content)).check(dataset)
    for offset, patch in patches:
        content[offset : offset + len(patch) or None] = patch
    try:
        assert Submission(write_zip(directory, content)).check(dataset) == expected_hash
    except dpd300.SubmissionError as error:
        assert "outputs.zip" in str(error)
