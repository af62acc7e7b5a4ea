"""What a public server discloses to a caller who is not an organiser."""

import json
import re
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest

import dpd300
from dpd300.metrics.registry import METRICS
from dpd300.protocol import CATEGORIES, get_slice_indices
from dpd300.report.figures import plots
from eval_server.leaderboard.disclosure import select_disclosed_slices
from eval_server.storage.events import SummarizedEvent
from tests.helpers.app import open_app
from tests.helpers.cli import invite_team
from tests.helpers.files import copy_workspace, encode_with_pillow, make_submission_files, make_zip, write_release
from tests.helpers.server import make_auth_headers, run_server

# Of 16 images, the categories have 10 and 6, and the mask bins have 8, 7 and 1.
DISCLOSED_SLICES = ["all", "human", "non-human", "mask-10-20"]
WITHHELD_SLICES = ["mask-20-30", "mask-40-100"]


def make_slices(*cells):
    """Each of `cells` is a category, a masked percentage and an image count."""
    images = [*[(category, percent)] * count for category, percent, count in cells]
    return get_slice_indices(*zip(*images, strict=True))


def can_isolate_few_images(slices, image_count):
    """A combination that is 0 outside some images exists if deleting their columns lowers the rank."""
    matrix = np.array([np.isin(np.arange(image_count), indices) for indices in slices], float)
    remainders = np.stack([np.delete(matrix, columns, axis=1) for columns in combinations(range(image_count), 4)])
    return (np.linalg.matrix_rank(remainders) < np.linalg.matrix_rank(matrix)).any()


@pytest.mark.parametrize(
    ("cells", "expected_withheld"),
    [
        pytest.param([("human", 5, 20), ("human", 15, 5)], set(), id="5 images"),
        pytest.param([("human", 5, 20), ("human", 15, 4), ("human", 25, 4)], {"mask-10-20", "mask-20-30"}, id="4"),
        pytest.param([("human", 5, 20), ("non-human", 5, 1)], {"human", "non-human"}, id="all minus human"),
        pytest.param(
            [("human", 5, 20), ("human", 15, 9), ("human", 25, 1)], {"mask-10-20", "mask-20-30"}, id="all minus bins"
        ),
        pytest.param(
            [("human", 5, 20), ("human", 15, 1), ("non-human", 15, 9)],
            {"mask-0-10", "mask-10-20"},
            id="human minus bin",
        ),
    ],
)
def test_a_slice_is_withheld_if_it_is_small_or_completes_a_small_difference(cells, expected_withheld):
    slices = make_slices(*cells)
    assert slices.keys() - select_disclosed_slices(slices) == expected_withheld


@pytest.mark.parametrize("seed", range(20))
def test_the_disclosed_slices_are_safe_and_no_other_could_be_added(seed):
    generator, image_count = np.random.default_rng(seed), 17
    percents = generator.choice([5, 15, 25], image_count, p=generator.dirichlet([8, 8, 4]))
    slices = get_slice_indices(generator.choice(CATEGORIES, image_count).tolist(), percents)
    names = select_disclosed_slices(slices)
    disclosed = [slices[name] for name in names]
    assert not can_isolate_few_images(disclosed, image_count)
    assert all(can_isolate_few_images([*disclosed, slices[name]], image_count) for name in slices.keys() - names)


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    """A stopped workspace with two entries. The second differs from the first in one image."""
    directory = tmp_path_factory.mktemp("disclosure")
    release, home = write_release(directory / "release", count=16), directory / "home"
    labels = (f"{number},{CATEGORIES[number % 8 < 3]}" for number in range(1, 17))
    (release / "categories.csv").write_text("\n".join(["id,category", *labels]))
    mask = np.zeros((72, 112), bool)
    mask[8:64, 12:100] = True
    (release / "mask/16.png").write_bytes(encode_with_pillow(mask))
    dpd300.build(release, features="torchvision", home=home)
    key, files = invite_team(home, "Team"), make_submission_files(release, 40)
    with run_server(home, "--public") as server:
        first_id = server.score(make_zip(files), "first", key)["id"]
        second_id = server.score(
            make_zip(files | {"3.png": make_submission_files(release, 128)["3.png"]}), "second", key
        )["id"]
    return SimpleNamespace(home=home, key=key, ids=(first_id, second_id))


@pytest.fixture(scope="module")
def app(scored, tmp_path_factory):
    with open_app(copy_workspace(scored.home, tmp_path_factory.mktemp("public") / "home"), is_public=True) as app:
        yield app


@pytest.fixture(scope="module")
def exact_result(app, scored):
    return app.get_with_key(f"/api/submissions/{scored.ids[0]}", app.organiser_key).json()["result"]


@pytest.fixture(scope="module")
def comparisons(app, scored):
    path = "/api/compare?a={}&b={}".format(*scored.ids)
    return SimpleNamespace(exact=app.get_with_key(path, app.organiser_key).json(), public=app.get(path).json())


def round_as_displayed(key, value):
    return (
        None
        if value is None
        else pytest.approx(float(METRICS[key].format_value(value)) / METRICS[key].scale, rel=1e-12)
    )


def test_the_organiser_gets_every_slice_unrounded(exact_result):
    assert list(exact_result["slices"]) == DISCLOSED_SLICES + WITHHELD_SLICES
    assert all(scores["psnr"] != round(scores["psnr"], 6) for scores in exact_result["slices"].values())


def test_a_local_server_is_unrounded(scored, exact_result):
    with open_app(scored.home) as local_app:
        assert local_app.get(f"/api/submissions/{scored.ids[0]}").json()["result"] == exact_result


@pytest.mark.parametrize(
    ("method", "path", "location"),
    [
        ("GET", "/api/submissions/{id}", ("result",)),
        ("POST", "/api/submissions/{id}/list", ("result",)),
        ("GET", "/api/team", ("entries", 1, "result")),
        ("GET", "/api/leaderboard?all=true&intervals=true", ("entries", "first")),
    ],
)
def test_a_team_gets_the_displayed_values_and_only_n_for_a_withheld_slice(
    app, scored, exact_result, method, path, location
):
    path = path.format(id=scored.ids[0])
    # The organiser's response must not stay in a cache for the next caller.
    app.request(method, path, headers=make_auth_headers(app.organiser_key))
    result = app.request(method, path, headers=make_auth_headers(scored.key)).json()
    for key in location:
        result = next(row for row in result if row["name"] == key) if key == "first" else result[key]
    for name, scores in exact_result["slices"].items():
        expected = {
            key: round_as_displayed(key, value if name in DISCLOSED_SLICES else None)
            for key, value in scores.items()
            if key != "n"
        }
        assert result["slices"][name] == {"n": scores["n"], **expected}
    assert result["intervals"]["all"]
    for key, interval in result["intervals"]["all"].items():
        assert interval == [round_as_displayed(key, bound) for bound in exact_result["intervals"]["all"][key]]


@pytest.mark.parametrize(
    "path",
    [
        "/api/leaderboard.csv?all=true",
        "/api/leaderboard.tex?all=true&slice=mask-40-100",
        "/api/leaderboard.tex?id={0}&slice=mask-40-100",
        "/entries/{0}",
        "/api/compare?a={0}&b={1}",
    ],
)
def test_only_the_organiser_gets_the_score_of_a_single_image(app, scored, exact_result, path):
    def has_score(key):
        psnr, text = (
            exact_result["slices"]["mask-40-100"]["psnr"],
            app.get_with_key(path.format(*scored.ids), key).raise_for_status().text,
        )
        return any(abs(float(number) - psnr) <= 0.005 for number in re.findall(r"\d+\.\d+", text))

    assert [has_score(key) for key in (app.organiser_key, scored.key, None)] == [True, False, False]


@pytest.mark.parametrize(
    "path", ["/api/leaderboard.csv", "/api/leaderboard?intervals=true", "/api/compare?a={0}&b={1}"]
)
def test_no_number_has_more_decimals_than_a_page_shows(app, scored, path):
    text = re.sub(r'"arrived":[\d.]+', "", app.get(path.format(*scored.ids)).text)
    assert 2 <= max(map(len, re.findall(r"\d\.(\d+)", text))) <= 5


def test_only_the_organisers_plot_has_the_withheld_slices(app, monkeypatch):
    plotted, plot = [], plots.plot_metrics_by_mask_size
    monkeypatch.setattr(plots, "plot_metrics_by_mask_size", lambda scores: plotted.append(scores) or plot(scores))
    for key in (app.organiser_key, None):
        app.get_with_key("/api/plots/mask-sizes.png", key).raise_for_status()
    assert [scores["entries"][0]["slices"]["mask-40-100"]["psnr"] is None for scores in plotted] == [False, True]


def test_a_response_to_a_key_is_not_for_shared_caches(app):
    assert app.get_with_key("/api/leaderboard.csv", app.organiser_key).headers["cache-control"] == "private"


def test_a_difference_is_that_of_the_rounded_scores(comparisons):
    for key, difference in comparisons.public["slices"]["all"]["metrics"].items():
        assert difference["a"] == round_as_displayed(key, comparisons.exact["slices"]["all"]["metrics"][key]["a"])
        assert difference["difference"] == pytest.approx(difference["a"] - difference["b"], abs=1e-12)


def test_a_comparison_has_only_n_for_a_withheld_slice(comparisons):
    assert comparisons.public["slices"]["mask-40-100"] == {"n": 1, "metrics": {}}


def test_an_interval_that_ends_on_one_images_value_is_withheld(comparisons):
    exact, public = (comparison["slices"]["all"]["metrics"]["psnr"] for comparison in vars(comparisons).values())
    # The entries differ in one of 16 images, so this is that image's own difference.
    assert pytest.approx(16 * exact["difference"]) in exact["interval"]
    assert (public["interval"], public["verdict"]) == (None, exact["verdict"])


@pytest.fixture
def edit_result(scored, tmp_path):
    """A function that edits the stored result of the second entry, and returns the application."""
    with open_app(copy_workspace(scored.home, tmp_path / "home"), is_public=True) as app:

        def store_edited_result(edit):
            ((split_key, first_result),) = app.service.store.find_entry(scored.ids[0]).results.items()
            edit(result := json.loads(json.dumps(first_result)))
            app.service.store.append_event(scored.ids[1], SummarizedEvent(results={split_key: result}))
            return app

        yield store_edited_result


def test_an_interval_of_a_result_is_withheld_exactly_if_it_ends_on_one_images_score(app, scored, exact_result):
    public_intervals = app.get(f"/api/submissions/{scored.ids[0]}").json()["result"]["intervals"]["all"]
    is_clipped = {
        key: bool(np.isin(exact_result["intervals"]["all"][key], values).any())
        for key, values in app.service.results.load_image_scores(scored.ids[0]).items()
    }
    assert set(is_clipped.values()) == {True, False}
    assert {key: key not in public_intervals for key in is_clipped} == is_clipped


@pytest.mark.parametrize(("slice_name", "metric", "change"), [("all", "fid", -1e-9), ("mask-40-100", "psnr", 5)])
def test_the_order_reveals_no_undisclosed_value(edit_result, slice_name, metric, change):
    def improve_score(result):
        result["slices"][slice_name][metric] += change

    service = edit_result(improve_score).service
    rankings = [
        presenter.rank_entries(include_all=True, metric=metric, slice_name=slice_name)
        for presenter in (service.organiser_presenter, service.presenter)
    ]
    assert [ranking.entries[0].name for ranking in rankings] == ["second", "first"]
