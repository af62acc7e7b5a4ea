import pytest
from PIL import Image

from dpd300.errors import BenchmarkError
from dpd300.report.writer import write_report_files
from tests.dpd300.report.helpers import (
    RED,
    compute_color_fraction,
    make_grid_inputs,
    make_leaderboard,
    make_single_slice_leaderboard,
    make_solid_image,
    parse_csv,
)

LEADERBOARD_REPORT_FILES = {
    *(f"{stem}.{suffix}" for stem in ("table1", "table2", "reported") for suffix in ("csv", "tex")),
    *(f"{stem}.{suffix}" for stem in ("figure6", "figure8") for suffix in ("pdf", "png")),
    *("index.html", "scores.csv", "tables.tex", "dpd300.bib", ".dpd300-report"),
}


@pytest.fixture
def full_report_page(dataset, tmp_path):
    """The page of a report in `tmp_path` with all figures, whose ground truth is red."""
    leaderboard, outputs = make_grid_inputs(dataset)
    return write_report_files(
        tmp_path,
        leaderboard,
        dataset=dataset,
        outputs=outputs,
        read_ground_truth=lambda row: make_solid_image(row, RED),
    )


def list_filenames(directory):
    return {path.name for path in directory.iterdir()}


def test_a_leaderboard_alone_gives_the_tables_and_figures_6_and_8(special_names_report_directory):
    assert list_filenames(special_names_report_directory) == LEADERBOARD_REPORT_FILES


def test_figure_files_have_the_format_of_their_suffix(special_names_report_directory):
    assert (special_names_report_directory / "figure6.pdf").read_bytes().startswith(b"%PDF")
    assert Image.open(special_names_report_directory / "figure8.png").format == "PNG"


def test_a_formula_in_a_name_is_escaped_in_csv(special_names_report_directory):
    assert parse_csv((special_names_report_directory / "table1.csv").read_bytes())[5]["Method"] == "'=1+1"


def test_table_2_is_omitted_without_category_slices(tmp_path):
    write_report_files(tmp_path, make_single_slice_leaderboard())
    assert list_filenames(tmp_path) == LEADERBOARD_REPORT_FILES - {"table2.csv", "table2.tex"}


def test_an_empty_leaderboard_is_rejected_before_anything_is_written(tmp_path):
    with pytest.raises(BenchmarkError, match="no scored entries"):
        write_report_files(tmp_path / "report", make_leaderboard())
    assert not (tmp_path / "report").exists()


def test_a_dataset_of_another_benchmark_is_rejected(tmp_path, leaderboard, dataset):
    with pytest.raises(BenchmarkError, match=rf"another benchmark .*abc123.*{dataset.manifest.fingerprint}"):
        write_report_files(tmp_path, leaderboard, dataset=dataset)


def test_a_full_report_has_five_figures_with_ground_truth_in_the_grids(full_report_page, tmp_path):
    assert full_report_page.read_text(encoding="utf-8").count("<img") == 5
    for filename in ("figure7.png", "figure9.png"):
        assert compute_color_fraction(Image.open(tmp_path / filename).convert("RGB"), RED) > 0.05


def test_a_report_without_grids_removes_the_previous_ground_truth(full_report_page, leaderboard, tmp_path):
    (tmp_path / "notes.txt").write_text("user data")
    write_report_files(tmp_path, leaderboard)
    assert list_filenames(tmp_path) == LEADERBOARD_REPORT_FILES | {"notes.txt"}
    assert full_report_page.read_text(encoding="utf-8").count("<img") == 2
