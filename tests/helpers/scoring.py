"""Scores from the Python API, with the metrics that the test servers compute."""

import dpd300


def score_like_server(outputs, **options):
    return dpd300.score(outputs, **options)


def compare_like_server(a, b, **options):
    return dpd300.compare(a, b, **options)
