from dpd300.report.published_scores import build_published_table


def test_scores_keep_the_digits_of_the_paper():
    assert build_published_table().rows[1] == ["ct", "MTAP 2024 Table 1", "all", "–", "0.9364", "–"]


def test_rows_are_grouped_by_source_and_slice():
    assert [len(group) for group in build_published_table().iter_row_groups()] == [2, 10, 10]


def test_the_table_is_labeled_as_not_comparable_and_cites_the_paper():
    table = build_published_table()
    assert "not comparable" in table.title
    assert "doi:10.1007/s11042-024-19102-1" in table.note
