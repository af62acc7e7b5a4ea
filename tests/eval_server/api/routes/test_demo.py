import json

import numpy as np
import pytest

from tests.helpers.files import decode_with_pillow, encode_with_pillow


@pytest.fixture(scope="module")
def files(tiny_release):
    return {"photo": (tiny_release / "dataset/1.png").read_bytes(), "mask": (tiny_release / "mask/1.png").read_bytes()}


def test_inpainting_changes_exactly_the_masked_pixels(local_server, files):
    output = decode_with_pillow(local_server.post("/api/demo/inpaint", data={"method": "fm"}, files=files).content)
    is_changed = (output != decode_with_pillow(files["photo"])).any(axis=2)
    assert np.array_equal(is_changed, decode_with_pillow(files["mask"]))


@pytest.mark.parametrize(
    ("mask", "expected_text"),
    [(encode_with_pillow(np.zeros((72, 97), bool)), "Nothing is marked"), (b"text", "The mask is not a")],
    ids=["empty", "text"],
)
def test_an_unusable_mask_is_named(local_server, files, mask, expected_text):
    response = local_server.post("/api/demo/inpaint", data={"method": "fm"}, files=files | {"mask": mask})
    assert response.status_code == 422
    assert expected_text in response.text


def test_a_visitor_cannot_name_a_function_as_the_method(local_server, files):
    response = local_server.post("/api/demo/inpaint", data={"method": "tests.helpers.files:make_texture"}, files=files)
    assert response.status_code == 422
    assert "There is no method" in response.text


def test_the_number_of_prompts_is_limited(local_server, files):
    prompts = json.dumps({"points": [[1, 1]] * 31})
    response = local_server.post("/api/demo/mask", data={"prompts": prompts}, files={"photo": files["photo"]})
    assert response.status_code == 422
    assert "at most 30 items" in response.text
