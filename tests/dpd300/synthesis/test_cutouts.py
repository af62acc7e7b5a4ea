from dpd300.synthesis.cutouts import TruncatedEdges
from tests.dpd300.synthesis.factories import INTRUDER_DIRECTORY, make_cutout, write_scenes
from tests.helpers.files import encode_with_pillow, make_texture, write_files


def test_a_straight_edge_on_the_image_border_is_truncated(tmp_path):
    expected = TruncatedEdges(left=True, right=False, top=False, bottom=True)
    assert make_cutout(tmp_path, (0, 50, 120, 199)).truncated_edges == expected


def test_a_curve_tangent_to_the_image_border_is_not_truncated(tmp_path):
    assert not any(make_cutout(tmp_path, (0, 0, 199, 199), is_ellipse=True).truncated_edges)


def test_the_error_lists_every_invalid_cutout(tmp_path, cli):
    files = {
        "human/opaque.jpg": encode_with_pillow(make_texture(0), "JPEG"),
        "loose.png": (INTRUDER_DIRECTORY / "human/astronaut.png").read_bytes(),
    }
    scene_directory, cutout_directory = write_scenes(tmp_path / "scenes", 1), write_files(tmp_path / "cutouts", files)
    message = cli(tmp_path, "synth", scene_directory, cutout_directory, "--out", tmp_path / "out", fails=True)
    assert "human/opaque.jpg has no transparent background" in message
    assert "loose.png has no category" in message
