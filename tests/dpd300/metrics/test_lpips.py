from functools import partial
from unittest.mock import patch

import lpips
import pytest
import safetensors.torch
import torch

from dpd300.metrics.lpips import VGG_REPOSITORY, VGG_REVISION, load_lpips
from dpd300.models.downloads import download_hub_file
from tests.dpd300.metrics.factories import add_noise
from tests.helpers.files import make_texture


@pytest.fixture(scope="module")
def compute_reference_lpips():
    # The package's weights are in the legacy format, which Torch reads only with weights_only=False.
    with patch.object(torch, "load", partial(torch.load, weights_only=False)):
        network = lpips.LPIPS(net="vgg", pnet_rand=True, verbose=False)
    state = safetensors.torch.load_file(download_hub_file(VGG_REPOSITORY, "model.safetensors", VGG_REVISION))
    network.net.load_state_dict({key: state["features." + key.partition(".")[2]] for key in network.net.state_dict()})
    return lambda *images: network(*(lpips.im2tensor(image) for image in images)).item()


@pytest.mark.parametrize("size", [(96, 72), (37, 16), (1500, 35), (33, 901)])
def test_lpips_equals_the_reference_implementation_with_and_without_tiling(size, compute_reference_lpips):
    ground_truth = make_texture(3, *size)
    output = add_noise(ground_truth)
    assert load_lpips()(ground_truth, output) == pytest.approx(compute_reference_lpips(ground_truth, output), abs=1e-6)


def test_identical_images_too_small_for_the_last_stage_score_zero():
    image = make_texture(3, 11, 11)
    assert load_lpips()(image, image) == 0
