"""Category labels from the pretrained DETR."""

import dpd300
from dpd300.dataset.parquet import PublicDataset
from dpd300.workspace import Workspace
from tests.dpd300.segmentation.factories import make_two_intruder_scene
from tests.helpers.files import encode_with_pillow, write_files


def test_the_label_describes_the_masked_object_and_not_its_neighbor(tmp_path):
    scene, files = make_two_intruder_scene(), {}
    for triplet_id, mask in enumerate((scene.person_mask, scene.bear_mask)):
        arrays = {"dataset": scene.photo, "mask": mask, "groundtruth": scene.ground_truth}
        files |= {f"{directory}/{triplet_id}.png": encode_with_pillow(pixels) for directory, pixels in arrays.items()}
    dpd300.build(write_files(tmp_path / "release", files), features="torchvision", home=tmp_path)
    assert PublicDataset(Workspace.resolve(tmp_path)).labels == {"0": ("human", "model"), "1": ("non-human", "model")}
