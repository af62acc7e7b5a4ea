"""The leaderboard as JSON, CSV, LaTeX and plots, and comparisons of its entries."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic_core import to_json

from dpd300.evaluation.comparison import Comparison
from dpd300.report.tables import encode_leaderboard_csv, format_latex_table
from eval_server.api.dependencies import CallerDep, EntriesDep, PresenterDep, ResponseCacheDep
from eval_server.api.policy import PolicyRoute, declare_policy
from eval_server.api.responses import CsvResponse, LatexResponse, PngResponse, make_attachment_headers
from eval_server.errors import NotFoundError
from eval_server.leaderboard.ranking import Ranking
from eval_server.schemas import LeaderboardResponse
lazy from dpd300.report.figures import canvas, plots

IncludeAll = Annotated[bool, Query(alias="all", description="List every entry instead of one per team.")]

router = APIRouter(prefix="/api", route_class=PolicyRoute)


@router.get("/leaderboard", response_model=LeaderboardResponse)
@declare_policy("public")
async def get_leaderboard(
    presenter: PresenterDep,
    cache: ResponseCacheDep,
    include_all: IncludeAll = False,
    include_intervals: Annotated[bool, Query(alias="intervals")] = False,
) -> Response:
    """Get the leaderboard, best FID first."""

    def encode_json() -> bytes:
        response = presenter.build_leaderboard_response(presenter.rank_entries(include_all=include_all))
        excluded_fields = None if include_intervals else {"entries": {"__all__": {"intervals"}}}
        return to_json(response, exclude=excluded_fields)

    body = await cache.get_or_compute((presenter, "json", include_all, include_intervals), encode_json)
    return Response(body, media_type="application/json")


@router.get("/leaderboard.csv", response_class=CsvResponse)
@declare_policy("public")
async def get_leaderboard_csv(
    presenter: PresenterDep, cache: ResponseCacheDep, include_all: IncludeAll = False
) -> Response:
    """Get one row for each entry and slice, with intervals."""

    def encode_csv() -> bytes:
        response = presenter.build_leaderboard_response(presenter.rank_entries(include_all=include_all))
        return encode_leaderboard_csv(response.to_leaderboard())

    body = await cache.get_or_compute((presenter, "csv", include_all), encode_csv)
    return CsvResponse(body, headers=make_attachment_headers("leaderboard.csv"))


@router.get("/leaderboard.tex", response_class=LatexResponse)
@declare_policy("public")
def get_leaderboard_latex(
    caller: CallerDep,
    entries: EntriesDep,
    presenter: PresenterDep,
    entry_ids: Annotated[list[str] | None, Query(alias="id", description="Include only these entries.")] = None,
    slice_name: Annotated[str, Query(alias="slice")] = "all",
    include_all: IncludeAll = False,
) -> Response:
    """Get a LaTeX table of one slice."""
    ranking = presenter.rank_entries(include_all=include_all)
    if entry_ids:
        selected = [entries.get_scored_entry(caller, entry_id) for entry_id in dict.fromkeys(entry_ids)]
        ranking = Ranking(ranking.split, selected)
    table = format_latex_table(presenter.build_leaderboard_response(ranking).to_leaderboard(), slice_name)
    return LatexResponse(table, headers=make_attachment_headers("table.tex"))


@router.get("/plots/{name}.png", response_class=PngResponse)
@declare_policy("public")
async def get_plot(
    name: Literal["methods", "mask-sizes"],
    presenter: PresenterDep,
    cache: ResponseCacheDep,
) -> Response:
    """Get the paper's Figure 6 (`methods`) or Figure 8 (`mask-sizes`) for this leaderboard."""

    def render_plot() -> bytes:
        response = presenter.build_leaderboard_response(presenter.rank_entries())
        if not response.entries:
            raise NotFoundError("No entry has been scored yet.")
        create_figure = plots.plot_methods_by_metric if name == "methods" else plots.plot_metrics_by_mask_size
        return canvas.render_figure(create_figure(response.to_leaderboard()), "png")

    return PngResponse(await cache.get_or_compute((presenter, "plot", name), render_plot))


@router.get("/compare")
@declare_policy("public")
def compare_entries(a: str, b: str, caller: CallerDep, entries: EntriesDep, presenter: PresenterDep) -> Comparison:
    """Compare the entries with the ids `a` and `b`. The request waits while new submissions are being scored."""
    entry_a, entry_b = entries.get_scored_entry(caller, a), entries.get_scored_entry(caller, b)
    return presenter.build_comparison_response(entry_a, entry_b, test_fid=True)
