import csv
import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dpd300.dataset.categories import Label, apply_corrections, read_labels
from dpd300.errors import BenchmarkError

EXPECTED_CATEGORIES = {"1": "human", "2": "non-human", "17": "human"}
seeded_settings = settings(max_examples=200, derandomize=True, deadline=None, database=None)


def read_categories(content):
    return {id_: label.category for id_, label in read_labels(content, ["1", "2", "17"], name="labels.csv").items()}


@seeded_settings
@given(
    delimiter=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    convert_case=st.sampled_from([str.lower, str.upper, str.title]),
    id_format=st.sampled_from(["{}", "00{}", "{}.jpg", "{}.0", " {} ", "dataset/{}.JPG"]),
    leading_rows=st.sampled_from([[], [[]], [["Labels, revised by Zoé"], ["", ""]]]),
    column_order=st.permutations(range(3)),
)
def test_a_csv_saved_by_a_spreadsheet_gives_the_same_labels(
    delimiter, encoding, newline, convert_case, id_format, leading_rows, column_order
):
    rows = [
        ("id", "category", "note"),
        *((id_format.format(id_), category, "a; b, c") for id_, category in EXPECTED_CATEGORIES.items()),
    ]
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter, lineterminator=newline).writerows(
        [*leading_rows, *([convert_case(row[index]) for index in column_order] for row in rows), [], ["", "", ""]]
    )
    assert read_categories(buffer.getvalue().encode(encoding)) == EXPECTED_CATEGORIES


@seeded_settings
@given(
    st.binary(max_size=60)
    | st.text("id,category;1 7\n\"'human-\0", max_size=60).map(lambda text: f"id,category\n{text}".encode())
)
def test_any_content_gives_labels_or_an_error_that_names_the_file(content):
    try:
        assert set(read_categories(content).values()) <= {"human", "non-human"}
    except BenchmarkError as error:
        assert "labels.csv" in str(error)


def test_the_error_lists_every_invalid_line():
    with pytest.raises(BenchmarkError, match=r"(?s)line 2: 'cat'.*line 3: no image has the id '99'.*line 5: id 2"):
        read_categories(b"id,category\n1,cat\n99,human\n2,human\n2,non-human\n")


def test_only_an_edited_model_label_becomes_provided():
    labels = {"1": Label("human", "model"), "2": Label("human", "model")}
    corrections = {"1": Label("human", "model"), "2": Label("non-human", "model")}
    expected = {"1": Label("human", "model"), "2": Label("non-human", "provided")}
    assert apply_corrections(labels, corrections) == expected


def read_release_categories(content, ids):
    labels = read_labels(content, ids, name="labels.csv", ignore_unknown_ids=True)
    return {id_: label.category for id_, label in labels.items()}


@seeded_settings
@given(
    id_=st.text(st.characters(categories=["L", "S"], min_codepoint=0xA0), min_size=1, max_size=12),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_a_unicode_file_labels_any_id(id_, encoding):
    content = f"id,category\n1,human\n{id_},non-human\n".encode(encoding)
    assert read_release_categories(content, ["1", id_]) == {"1": "human", id_: "non-human"}


@pytest.mark.parametrize("delimiter", ",;|")
@pytest.mark.parametrize(
    ("id_", "encoding"),
    [
        ("café", "cp1252"),
        ("Müller", "mac_roman"),
        ("Łódź", "cp1250"),
        ("Łódź", "ascii"),
        ("Москва", "cp1251"),
        ("東京", "shift_jis"),
        ("北京", "gbk"),
    ],
)
def test_a_legacy_file_is_read_whole_or_its_row_is_named(id_, encoding, delimiter):
    content = f"id,category\n1,human\n{id_},non-human\n".replace(",", delimiter).encode(encoding, "replace")
    try:
        assert read_release_categories(content, ["1", id_]) == {"1": "human", id_: "non-human"}
    except BenchmarkError as error:
        assert re.search(r'line 3: no image has the id .* "CSV UTF-8"', str(error))


def test_a_non_ascii_row_of_another_image_is_ignored_if_every_image_has_a_label():
    assert read_release_categories("id,category\n1,human\ncafé,human\n".encode(), ["1"]) == {"1": "human"}


@pytest.mark.parametrize(
    "rows",
    [
        '2,human,"unclosed\n17,human,\n',
        '"2,human,\n17,human,\n',
        '2,human,"unclosed\n17,human,"closed"\n',
        '2,human,"5\n17,human,6"\n',
        "2;human\n17,human\n",
        '"2,human"\n17,human\n',
    ],
)
def test_a_malformed_row_is_named_instead_of_dropped(rows):
    with pytest.raises(BenchmarkError, match="line 3: "):
        read_release_categories(f"id,category,note\n1,human,\n{rows}".encode(), ["1", "2", "17"])


def test_aligned_quotes_and_multiline_notes_are_read():
    content = b'"id" , "category" , note\n"1" , "human" , "a human,\nand a dog" \n2,non-human\n17,human\n'
    assert read_categories(content) == EXPECTED_CATEGORIES
