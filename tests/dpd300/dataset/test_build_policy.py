import os
import shutil

import datasets
import pytest
import safetensors.torch

import dpd300
from dpd300.workspace import Workspace
from tests.helpers.files import make_zip, read_files, write_files, write_release


@pytest.fixture(scope="module")
def other_release(tmp_path_factory):
    return write_release(tmp_path_factory.mktemp("release") / "other", count=3, seed=1)


@pytest.fixture
def scored_home(home):
    """The tiny workspace with the measurements file of one leaderboard entry."""
    workspace = Workspace.resolve(home)
    manifest = workspace.read_manifest()
    path = workspace.get_private_directory(manifest.fingerprint).get_measurements_path("entry", manifest.protocol)
    write_files(path.parent, {path.name: b""})
    return home


def write_corrections(directory, row):
    (path := directory / "corrections.csv").write_bytes(f"Fixes\r\nID;Category\r\n{row}\r\n".encode("utf-8-sig"))
    return path


def load_categories(home):
    return list(dpd300.load(home)["category"])


def test_different_images_are_rejected_without_replace(scored_home, other_release):
    expected_files = read_files(scored_home / "dpd300")
    with pytest.raises(dpd300.BenchmarkError, match=r"has different images\. Pass --replace .* 1 entry would"):
        dpd300.build(other_release, features="torchvision", home=scored_home)
    assert read_files(scored_home / "dpd300") == expected_files


def test_different_features_are_rejected_without_replace(scored_home, tiny_release, tmp_path):
    (weights_path,) = scored_home.glob(".dpd300/*/features/*/weights")
    # The metadata changes the file's hash, which identifies the features.
    safetensors.torch.save_file(safetensors.torch.load_file(weights_path), tmp_path / "weights", {"copy": "2"})
    with pytest.raises(dpd300.BenchmarkError, match=r"uses different features\. Pass --replace .* 1 entry would"):
        dpd300.build(tiny_release, features=tmp_path / "weights", home=scored_home)


def test_a_dry_run_reports_a_replacement_and_changes_nothing(scored_home, other_release):
    expected_files = read_files(scored_home / "dpd300")
    report = dpd300.build(other_release, dry_run=True, home=scored_home)
    assert (report.triplets, report.entries_leaving, report.manifest) == (3, 1, None)
    assert read_files(scored_home / "dpd300") == expected_files


def test_load_dataset_gives_the_new_rows_after_a_replacement(home, other_release, monkeypatch):
    monkeypatch.chdir(home)
    assert len(datasets.load_dataset("dpd300", split="test")) == 12
    dpd300.build(other_release, features="torchvision", replace=True, home=home)
    assert list(datasets.load_dataset("dpd300", split="test")["benchmark"]) == ["other"] * 3


def test_a_replacement_keeps_the_previous_private_directory(home, other_release):
    previous_fingerprint = Workspace.resolve(home).read_manifest().fingerprint
    dpd300.build(other_release, features="torchvision", replace=True, home=home)
    assert len(list((home / ".dpd300" / previous_fingerprint / "ground-truth").iterdir())) == 12


def test_the_sample_is_replaced_without_replace(sample_home, other_release, tmp_path):
    shutil.copytree(sample_home / "dpd300", tmp_path / "dpd300", copy_function=os.link)
    dpd300.build(other_release, features="torchvision", home=tmp_path)
    assert Workspace.resolve(tmp_path).read_manifest().name == "other"


def test_a_rebuild_from_a_zip_keeps_the_manifest_and_the_entries(scored_home, tiny_release, tmp_path):
    expected_manifest = Workspace.resolve(scored_home).read_manifest()
    (zip_path := tmp_path / "archive.zip").write_bytes(make_zip(read_files(tiny_release)))
    report = dpd300.build(zip_path, home=scored_home)
    assert (report.manifest, report.entries_leaving) == (expected_manifest, 0)


def test_categories_override_the_sources_labels(home, tiny_release, tmp_path):
    dpd300.build(tiny_release, categories=write_corrections(tmp_path, "12;Non-Human"), home=home)
    assert load_categories(home) == [1, 1, *[0] * 9, 1]


def test_corrections_accumulate_across_rebuilds(home, tiny_release, tmp_path):
    for row in ("12;Non-Human", "1;Human"):
        dpd300.build(tiny_release, categories=write_corrections(tmp_path, row), home=home)
    assert load_categories(home) == [0, 1, *[0] * 9, 1]


def test_a_rebuild_without_categories_restores_the_sources_labels(home, tiny_release, tmp_path):
    dpd300.build(tiny_release, categories=write_corrections(tmp_path, "12;Non-Human"), home=home)
    dpd300.build(tiny_release, home=home)
    assert load_categories(home) == [1, 1, *[0] * 10]


@pytest.mark.parametrize(
    ("name", "expected"), [("Sample", "is reserved"), ("x" * 81, "1 to 80 printable"), ("a\tb", "1 to 80 printable")]
)
def test_an_invalid_name_is_rejected(name, expected, tiny_release, tmp_path):
    with pytest.raises(dpd300.BenchmarkError, match=expected):
        dpd300.build(tiny_release, name=name, dry_run=True, home=tmp_path)
