"""`dpd300 run`: resuming, the run record, and users' own functions."""

import gc
import hashlib
import json
import sys
import weakref

import numpy as np
import pytest

from baselines.methods import crfill
from dpd300.dataset.parquet import PublicDataset
from dpd300.workspace import Workspace
from tests.baselines.seeded_weights import write_seeded_weights
from tests.helpers.files import decode_with_pillow, read_files

USER_MODULE_SOURCE = "def fill(image, mask, shade=0, seed=0, **unused):\n    return image * 0 + shade + seed\n"
MISMATCH_MESSAGE = "holds images from another benchmark, or from other code, weights or options"


@pytest.fixture
def run_command(home, cli, monkeypatch):
    """Runs `dpd300 run` in the tiny workspace, with `home / "out"` as the output root."""
    monkeypatch.chdir(home)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    return lambda *arguments, fails=False: cli(home, "run", *arguments, "--out", "out", fails=fails)


@pytest.fixture
def user_module(home):
    (home / "own_model.py").write_text(USER_MODULE_SOURCE)
    yield
    sys.modules.pop("own_model", None)


@pytest.fixture
def fingerprint(home):
    return PublicDataset(Workspace.resolve(home)).manifest.fingerprint


def read_run_record(home, name):
    return json.loads((home / "out" / name / ".run.json").read_text())


def test_resuming_writes_only_the_missing_outputs(run_command, home):
    run_command("fm")
    directory = home / "out/fm"
    original_files = read_files(directory)
    (directory / "3.png").unlink()
    (directory / "4.png").write_bytes(b"existing")
    assert run_command("fm").endswith("1 image made, 11 already there\n")
    assert read_files(directory) == original_files | {"4.png": b"existing"}


def test_record_holds_the_options(run_command, home, fingerprint):
    run_command("ebii", "--set", "priority=tensor")
    assert read_run_record(home, "ebii") == {"method": "ebii", "priority": "tensor", "fingerprint": fingerprint}


def test_record_holds_the_hashes_of_the_weights(run_command, home, fingerprint, get_seeded_weights):
    path = get_seeded_weights("crfill") / "latest_net_G.pth"
    run_command("crfill", "--weights", path.parent)
    hashes = {path.name: hashlib.sha256(path.read_bytes()).hexdigest()}
    assert read_run_record(home, "crfill") == {"method": "crfill", "weights_sha256": hashes, "fingerprint": fingerprint}


def test_record_holds_the_seed_and_the_hash_of_a_user_module(run_command, home, fingerprint, user_module):
    run_command("own_model:fill", "--seed", 2)
    assert read_run_record(home, "own_model.fill") == {
        "method": "own_model:fill",
        "source_sha256": hashlib.sha256((home / "own_model.py").read_bytes()).hexdigest(),
        "seed": 2,
        "fingerprint": fingerprint,
    }


@pytest.mark.parametrize("option", ["limit=Infinity", "limit=null", 'limit=[1, {"é": 0.1}]', "method=3", "copy=true"])
def test_run_with_any_json_option_resumes(run_command, user_module, option):
    run_command("own_model:fill", "--set", option)
    assert run_command("own_model:fill", "--set", option).endswith(" 12 already there\n")


def test_resuming_with_other_options_is_rejected(run_command):
    run_command("ebii", "--set", "priority=tensor")
    assert MISMATCH_MESSAGE in run_command("ebii", fails=True)


def test_resuming_with_other_weights_is_rejected(run_command, home):
    directory = write_seeded_weights("crfill", home / "weights")
    run_command("crfill", "--weights", directory)
    with (directory / "latest_net_G.pth").open("ab") as file:
        file.write(b"\0")
    assert MISMATCH_MESSAGE in run_command("crfill", "--weights", directory, fails=True)


@pytest.mark.parametrize("content", ["", "[]", '{"method": "fm"}'])
def test_resuming_with_a_damaged_record_is_rejected(run_command, home, content):
    run_command("fm")
    (home / "out/fm/.run.json").write_text(content)
    assert MISMATCH_MESSAGE in run_command("fm", fails=True)


def test_unknown_option_is_rejected_with_the_valid_ones(run_command):
    message = run_command("ebii", "--set", "prority=tensor", fails=True)
    assert "unexpected keyword argument 'prority'" in message
    assert "Its options: priority" in message


def test_user_function_receives_its_options_and_fills_only_the_hole(run_command, home, tiny_release, user_module):
    run_command("own_model:fill", "--set", "shade=40", "--seed", 2)
    photo, mask = (decode_with_pillow((tiny_release / name / "5.png").read_bytes()) for name in ("dataset", "mask"))
    output = decode_with_pillow((home / "out/own_model.fill/5.png").read_bytes())
    np.testing.assert_array_equal(output, np.where(mask[..., None], 42, photo))


def test_missing_user_function_is_named(run_command, user_module):
    assert "The module own_model has no function 'absent'" in run_command("own_model:absent", fails=True)


@pytest.mark.parametrize(("name", "message"), [("lamma", "no method 'lamma'"), ("lama", "best.ckpt, from the zip at")])
def test_every_method_is_validated_before_the_first_runs(run_command, home, name, message):
    assert message in run_command("fm", name, "--weights", home, fails=True)
    assert not (home / "out").exists()


def test_one_network_is_in_memory_at_a_time(run_command, home, monkeypatch, get_seeded_weights):
    original_load, model_references = crfill.load, []

    def load_and_track(paths, device):
        assert not any(reference() for reference in model_references)
        model_references.append(weakref.ref(model := original_load(paths, device)))
        return model

    monkeypatch.setattr(crfill, "load", load_and_track)
    gc.disable()
    try:
        run_command("crfill", "crfill", "--weights", get_seeded_weights("crfill"))
    finally:
        gc.enable()
    assert len(model_references) == 2
    assert len(list((home / "out/crfill").glob("*.png"))) == 12
