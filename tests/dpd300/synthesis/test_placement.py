import pytest

from tests.dpd300.synthesis.factories import find_changed_pixels, make_cutout, make_triplet
from tests.helpers.files import make_texture


@pytest.mark.parametrize("seed", range(6))
def test_only_truncated_edges_lie_on_the_scene_border(tmp_path, seed):
    cutout = make_cutout(tmp_path, (0, 50, 120, 199))
    is_changed = find_changed_pixels(make_triplet(make_texture(5, 400, 300), cutout, seed))
    assert is_changed[-1].any()
    # Mirroring moves the truncated left edge to the right.
    assert is_changed[:, 0].any() != is_changed[:, -1].any()
    assert not is_changed[0].any()
