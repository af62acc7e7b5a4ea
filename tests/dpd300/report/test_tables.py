import subprocess
import sys

import pytest

from dpd300.errors import BenchmarkError
from dpd300.manifest import get_caveats
from dpd300.protocol import READING_NOTES
from dpd300.report.tables import build_category_table, build_slice_table, encode_leaderboard_csv
from tests.dpd300.report.helpers import make_entry, make_leaderboard, parse_csv


@pytest.fixture
def category_table(leaderboard):
    """Entry a has no non-human slice."""
    del leaderboard["entries"][1]["slices"]["non-human"]
    return build_category_table(leaderboard)


@pytest.fixture
def csv_records(leaderboard):
    return {(record["name"], record["slice"]): record for record in parse_csv(encode_leaderboard_csv(leaderboard))}


def get_best_scores(table):
    return [[[cell.text for cell in row if cell.is_best] for row in group] for group in table.iter_row_groups()]


def get_display_names(names):
    return [row[0] for row in build_slice_table(make_leaderboard(*map(make_entry, names))).rows]


def test_table_1_is_ranked_by_fid_and_formatted_by_metric(leaderboard):
    table = build_slice_table(leaderboard)
    assert table.headings == ["Method", "n", "FID ↓", "KID×1000 ↓", "PSNR ↑", "LPIPS ↓"]
    assert table.rows == [
        ["a", "30", "40.00", "-1.23", "20.00", "–"],
        ["b †‡", "30", "60.00", "-1.23", "25.00", "0.2500"],
    ]


def test_table_1_marks_the_best_scores_including_ties(leaderboard):
    assert get_best_scores(build_slice_table(leaderboard)) == [[["40.00", "-1.23"], ["-1.23", "25.00", "0.2500"]]]


def test_the_note_states_provenance_and_caveats(leaderboard):
    note = build_slice_table(leaderboard).note
    expected_texts = [
        *get_caveats(leaderboard),
        READING_NOTES["resized"],
        "abc123",
        "protocol version 1",
        "95% intervals",
    ]
    assert [text for text in expected_texts if text not in note] == []


def test_a_slice_without_scores_is_rejected(leaderboard):
    with pytest.raises(BenchmarkError, match="No entry has scores on the slice 'mask-10-20'"):
        build_slice_table(leaderboard, "mask-10-20")


def test_table_2_is_ranked_within_each_category(category_table):
    assert [row[:4] for row in category_table.rows] == [
        ["b †‡", "human", "18", "4940.00"],
        ["a", "human", "18", "4960.00"],
        ["b †‡", "non-human", "12", "60.00"],
    ]


def test_table_2_marks_the_best_scores_within_each_category(category_table):
    assert [[row[0] for row in group] for group in get_best_scores(category_table)] == [["4940.00", "-1.23"], ["60.00"]]


def test_duplicate_names_get_an_unused_number():
    assert get_display_names(["x", "x (2)", "x"]) == ["x", "x (2)", "x (3)"]


def test_names_that_collide_after_truncation_are_numbered():
    truncated_name = "a" * 26 + "…" + "b" * 13
    names = ["a" * 50 + digit + "b" * 50 for digit in "12"]
    assert get_display_names(names) == [truncated_name, f"{truncated_name} (2)"]


def test_a_blank_name_gets_a_placeholder():
    assert get_display_names([" "]) == ["unnamed"]


def test_a_table_csv_has_scores_bounds_and_the_note(leaderboard):
    table = build_slice_table(leaderboard)
    expected = {"KID×1000 ↓": "-1.23", "KID×1000 low": "-2.00", "PSNR high": "22.00", "LPIPS ↓": "", "Note": table.note}
    assert parse_csv(table.to_csv())[0].items() >= expected.items()


def test_the_leaderboard_csv_has_a_record_per_entry_and_slice(csv_records):
    slice_names = "all", "human", "non-human", "mask-0-10", "mask-40-100"
    assert list(csv_records) == [(name, slice_name) for name in "ab" for slice_name in slice_names]


def test_the_leaderboard_csv_is_unrounded_and_unscaled(csv_records):
    expected = {"id": "id-40.0", "n": "30", "kid": "-0.0012345", "kid_low": "-0.002", "psnr_high": "22.0"}
    assert csv_records["a", "all"].items() >= expected.items()


def test_the_leaderboard_csv_states_provenance_and_caveats(csv_records, leaderboard):
    expected = {"fingerprint": "abc123", "note": " ".join(get_caveats(leaderboard))}
    assert csv_records["a", "all"].items() >= expected.items()


def test_the_leaderboard_csv_leaves_missing_scores_empty(csv_records):
    assert (csv_records["a", "all"]["lpips"], csv_records["a", "mask-40-100"]["fid"]) == ("", "")


def test_the_leaderboard_csv_marks_resized_entries(csv_records):
    assert csv_records["b", "human"]["resized"] == "True"
    assert READING_NOTES["resized"] in csv_records["b", "human"]["note"]


def test_the_csv_of_an_empty_leaderboard_has_no_records():
    assert parse_csv(encode_leaderboard_csv(make_leaderboard())) == []


def test_table_modules_do_not_import_matplotlib():
    code = "import sys, dpd300.report.tables, dpd300.report.published_scores; print('matplotlib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True, timeout=120) == "False\n"


@pytest.mark.parametrize(
    ("flag", "mark"), [("resized", "†"), ("pasted", "‡"), ("cropped", "§"), ("mismatch_allowed", "¶")]
)
def test_each_reading_option_has_its_own_mark_note_and_column(flag, mark):
    leaderboard = make_leaderboard(make_entry("a") | dict.fromkeys(READING_NOTES, False) | {flag: True})
    table, record = build_slice_table(leaderboard), parse_csv(encode_leaderboard_csv(leaderboard))[0]
    assert table.rows[0][0] == f"a {mark}"
    assert table.note.endswith(f"{mark} {READING_NOTES[flag]}")
    assert [key for key in READING_NOTES if record[key] == "True"] == [flag]


@pytest.mark.parametrize("split_name", ["open", "secret"])
def test_every_table_names_the_split(leaderboard, split_name):
    leaderboard |= {"share": split_name}
    tables = [build_slice_table(leaderboard, name) for name in ("all", "human", "mask-0-10")]
    for table in [*tables, build_category_table(leaderboard)]:
        assert table.title.endswith(f" the {split_name} split")
        assert f"from the {split_name} split" in table.note
    assert {record["share"] for record in parse_csv(encode_leaderboard_csv(leaderboard))} == {split_name}
