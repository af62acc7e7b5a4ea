import numpy as np
import pytest
from PIL import Image

from dpd300.workspace import Workspace
from tests.helpers.files import decode_with_pillow, read_files


def test_an_export_has_the_public_photos_unchanged(cli, tiny_home, tiny_release, tmp_path):
    cli(tiny_home, "export", "--out", tmp_path)
    parquet = (tiny_home / "dpd300" / Workspace.resolve(tiny_home).read_manifest().data_file).read_bytes()
    photos = read_files(tmp_path / "images")
    assert photos.keys() == {f"{number}.png" for number in range(1, 13)}
    for name, content in photos.items():
        assert content in parquet
        assert np.array_equal(decode_with_pillow(content), Image.open(tiny_release / "dataset" / name))


@pytest.mark.parametrize(("directory", "expected_shape"), [("images", (32, 32, 3)), ("masks", (32, 32))])
def test_size_stretches_every_file_to_a_square(directory, expected_shape, cli, tiny_home, tmp_path):
    cli(tiny_home, "export", "--out", tmp_path, "--size", 32)
    assert [decode_with_pillow(png).shape for png in read_files(tmp_path / directory).values()] == [expected_shape] * 12
