"""The words that open each part of the evidence."""

from dataclasses import dataclass, field

from sitescout.report import words
from sitescout.report.results import Results
from sitescout.report.sites import ranks_by_revenue


@dataclass(frozen=True)
class Section:
    key: str
    name: str
    """For the menu."""
    title: str
    paragraphs: list[str]
    numbers: list[tuple[str, str]] = field(default_factory=list)
    """A figure, and what it is."""
    notes: list[str] = field(default_factory=list)


def sections(results: Results) -> list[Section]:
    found = [_sites(results)]
    if results.has_study and len(results.years) > 1:
        found.append(_backtest(results))
    found += [_revenue(results)] if results.has_revenue else []
    found += [_study(results)] if results.has_study else []
    return [*found, Section("data", "Data", "The data behind it", [])]


def _sites(results: Results) -> Section:
    paragraphs, notes = [], list(results.summary("shortlist_summary").get("notes", []))
    if results.has_study:
        paragraphs.append(
            f"A site is the centre of a {results.cells.grid.cell_m:,.0f} m cell: a place to look "
            "for premises. The forecast says where stores of this kind tend to open, not what "
            "they earn. Rent, permits and vacancies are not in it."
        )
    if "revenue_candidates" in results.files and ranks_by_revenue(results):
        paragraphs.append("Net gain is a year's sales, less those taken from your own stores.")
    if recent := results.summary("revenue_summary").get("recent_openings"):
        paragraphs.append(
            f"On your {recent['stores']} stores opened since {recent['opened_since']}, the "
            f"intervals held {recent['coverage']:.0%} of the time, and the predicted total was "
            f"{abs(recent['bias']):.0%} too {'high' if recent['bias'] > 0 else 'low'}."
        )
    for key in ("portfolio_summary", "revenue_huff") if ranks_by_revenue(results) else ():
        notes += results.summary(key).get("notes", [])
    return Section("sites", "Sites", "The sites in full", paragraphs, notes=notes)


def _backtest(results: Results) -> Section:
    verdict = results.summary("verdict")
    paragraphs = [
        "Each ranking was made from an earlier year's data alone, then checked against the "
        "stores that opened afterwards. It has to beat rules that need no model.",
        *(verdict[subject]["text"] for subject in ("target", "own") if verdict[subject]),
    ]
    numbers = []
    if "top_5" in verdict:
        numbers = [
            (f"{verdict['top_5']:.0%}", "of openings were in our top 5% of cells"),
            (f"{verdict['best_rule_top_5']:.0%}", "for the best simple rule"),
            (f"{verdict['openings']:,}", "openings tested"),
        ]
    return Section("backtest", "Backtest", "Would it have worked before?", paragraphs, numbers)


def _revenue(results: Results) -> Section:
    found, catchments = results.summary("revenue_summary"), results.summary("revenue_catchments")
    baseline = "the chain mean" if found["chains"] > 1 else "the stores' mean"
    numbers = [
        (
            f"{found['median_error']:.0%}",
            f"median error, against {found['chain_mean_median_error']:.0%} for {baseline}",
        ),
        (
            words.show(found["within_chain_r2"], ".2f"),
            f"R² within chains; {found['r2']:.2f} pooled" if found["chains"] > 1 else "R²",
        ),
        (
            f"{found['coverage']:.0%}",
            f"of stores fell inside their {found['nominal_coverage']:.0%} interval",
        ),
        (words.show(found["bias"], "+.0%"), "error in the stores' total"),
    ]
    bands = ", ".join(map(words.band, catchments["bands"]))
    method = (
        f"The model learned from {found['stores']:,} stores and {found['features']:,} features of "
        f"their catchments ({catchments['mode']}: {bands}). Every score is from stores that it "
        f"did not train on, in {found['folds']} folds."
    )
    title, notes = "How well is revenue predicted?", found["notes"] + catchments["notes"]
    return Section("revenue", "Revenue", title, [found["verdict"], method], numbers, notes)


def _study(results: Results) -> Section:
    found = results.summary("study", results.year)
    metrics = results.table("metrics", results.year).query("model == 'rf' and scope == 'all'")
    r2 = metrics.set_index("split")["r2"]
    numbers = [
        (words.show(r2["block"], ".2f"), "R² of the forest on held-out blocks"),
        (words.show(r2["random"], ".2f"), "on the paper's random split, which flatters"),
        (f"{found['stores']:,}", f"stores in {found['cells']:,} cells, {results.year}"),
    ]
    paragraph = (
        "This follows the paper “Site Selection Prediction for Coffee Shops Based on Multi-Source "
        "Space Data Using Machine Learning Techniques”. It predicts the density of stores from "
        "their surroundings, and calls the shortfall a gap. The figures average "
        f"{words.counted(found['seeds'], 'random split')}; "
        f"blocks are {found['block_m']:,.0f} m wide."
    )
    years_by_note: dict[str, list[str]] = {}
    for year in results.years:
        for note in results.summary("study", year)["notes"]:
            years_by_note.setdefault(note, []).append(str(year))
    notes = [
        note if len(years) == len(results.years) else f"{', '.join(years)}: {note}"
        for note, years in years_by_note.items()
    ]
    return Section("study", "Density study", "The density study", [paragraph], numbers, notes)
