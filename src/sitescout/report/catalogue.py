"""The report's tables: what each is called, and which of its columns the page shows."""

from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from sitescout.plan.inputs import EVERY_YEAR
from sitescout.report.results import Results
from sitescout.report.sites import KINDS, OWN, priced_kind, ranks_by_revenue
from sitescout.standard import XY

# A column is `name`, its heading and its kind, as `words.show` takes it.
Column = tuple[str, str, str]


@dataclass(frozen=True)
class Table:
    key: str
    """Also its sheet's name in the workbook."""
    section: str
    title: str
    caption: str
    frame: pd.DataFrame
    """The workbook has every column."""
    columns: list[Column]
    """Those that the page shows, if the frame has them. With none, the page skips it."""
    is_open: bool = False
    site_kind: str | None = None
    """The list whose sheets its rows open."""


def _columns(text: str) -> list[Column]:
    lines = (line.split("|") for line in text.strip().splitlines())
    return [(name.strip(), heading.strip(), kind.strip()) for name, heading, kind in lines]


SITE = """
    rank               | Rank               | .0f
    id                 | Site               | text
    name               | Name               | text
    zone               | Zone               | text
    chain              | Chain              | text
    chosen             | Best set           | flag
    net                | Net gain           | estimate
    predicted          | Sales              | estimate
    low                | Low                | estimate
    high               | High               | estimate
    transfer           | From own stores    | estimate
    score              | Score              | .2f
    expected           | Stores expected    | .1f
    stores             | Stores now         | .0f
    expected_around    | Expected around    | .1f
    stores_around      | Now around         | .0f
    competitors_nearby | Competitors nearby | .0f
    nearest_own_m      | Own store, m       | ,.0f
    stability          | Rank is            | text
    reason_1           | Main reason        | prose
    flags              | Flags              | prose
    lat                | Latitude           | .5f
    lon                | Longitude          | .5f
"""
STORE = """
    id          | Store       | text
    name        | Name        | text
    chain       | Chain       | text
    revenue     | Revenue     | money
    predicted   | Expected    | estimate
    low         | Low         | estimate
    high        | High        | estimate
    surprise    | Surprise    | +.1f
    performance | Performance | text
    flags       | Flags       | prose
    lat         | Latitude    | .5f
    lon         | Longitude   | .5f
"""
PAIR = "from_year | From | .0f\nto_year | To | .0f"
YEAR = "year | Year | .0f"
BACKTEST = f"""{PAIR}
    cells    | Among    | label
    ranking  | Ranking  | label
    detail   | Layer    | text
    openings | Openings | ,.0f
    top_1    | Top 1%   | .0%
    top_5    | Top 5%   | .0%
    top_10   | Top 10%  | .0%
"""
BANDS = f"""{YEAR}
    from_m           | From, m    | ,.0f
    to_m             | To, m      | ,.0f
    stores           | Stores     | ,.0f
    share            | Share      | .1%
    cumulative_share | Cumulative | .1%
"""
ZONE_GAPS = """
    rank      | Rank      | .0f
    zone      | Zone      | text
    type      | Type      | text
    cells     | Cells     | ,.0f
    density   | Actual    | .2f
    predicted | Predicted | .2f
    gap       | Gap       | +.2f
"""


def catalogue(results: Results, lists: dict[str, pd.DataFrame]) -> list[Table]:
    tables = _site_tables(results, lists)
    if results.has_study:
        tables += _backtest_tables(results) + _study_tables(results)
    if results.has_revenue:
        tables += _revenue_tables(results)
    return [table for table in tables + _data_tables(results) if len(table.frame)]


def _site_tables(results: Results, lists: dict[str, pd.DataFrame]) -> list[Table]:
    spacing_m = results.summary("shortlist_summary").get("spacing_m", 0)
    captions = {
        "shortlist": f"The best cells over {spacing_m:,.0f} m from your stores and each other.",
        "candidates": "The sites that you listed.",
        "infill": f"Cells that score well, but within {spacing_m:,.0f} m of one of your stores.",
        "white_space": "Cells whose surroundings support clearly more stores than they hold.",
        "stores": "The most surprising first. Each expectation comes from a model that did not see "
        "the store. Surprise is in standard deviations."
        if results.has_revenue
        else "Your own chain.",
    }
    tables = []
    for kind, sites in lists.items():
        columns = _columns(STORE if kind == "stores" else SITE)
        columns[-2:-2] = [
            (name, name.removeprefix(OWN), "number" if kind_of.kind in "iuf" else "text")
            for name, kind_of in sites.dtypes.items()
            if name.startswith(OWN)
        ]
        # The sheets have room for what would crowd a row.
        is_ranked = kind == priced_kind(results) and ranks_by_revenue(results)
        hidden = ("expected", "stores", "stability", "reason_1") if is_ranked else ("chosen", "net")
        columns = [column for column in columns if column[0] not in hidden]
        if "chain" in sites and any(
            sites["chain"].equals(sites[n]) for n in sites.filter(like=OWN)
        ):
            columns = [column for column in columns if column[0] != "chain"]
        leads = kind in ("shortlist", "candidates") or len(lists) == 1
        frame = sites.drop(columns=XY)
        tables.append(
            Table(kind, "sites", KINDS[kind], captions[kind], frame, columns, leads, kind)
        )
    tables.insert(sum(table.is_open for table in tables), _portfolio(results))
    zones = """
        rank       | Rank            | .0f
        zone       | Zone            | text
        type       | Type            | text
        score      | Mean score      | .2f
        cells      | Cells           | ,.0f
        expected   | Stores expected | ,.1f
        stores     | Stores now      | ,.0f
        own_stores | Own stores      | ,.0f
    """
    caption = "Zones by the mean score of their cells, so that size alone wins nothing."
    frame = results.table("zone_scores")
    return [*tables, Table("zone_scores", "sites", "Zones", caption, frame, _columns(zones))]


def _portfolio(results: Results) -> Table:
    columns = """
        pick       | Pick            | .0f
        id         | Site            | text
        name       | Name            | text
        cost       | Cost            | money
        sales      | Sales           | estimate
        transfer   | From own stores | estimate
        net        | Net gain        | estimate
        added      | Adds            | estimate
        cumulative | Running total   | estimate
    """
    caption = "Chosen together, since sites near each other share their customers."
    table = _stored(results, "sites", "revenue_portfolio", "The best set to open", caption, columns)
    return replace(table, site_kind=priced_kind(results))


def _stored(
    results: Results, section: str, key: str, title: str, caption: str, columns: str = ""
) -> Table:
    """A result file as it is; where there is one a year, all of them."""
    frame = results.table(key) if key in results.files else results.each_year(key)
    return Table(key, section, title, caption, frame, _columns(columns), key in _OPEN)


_OPEN = ("revenue_portfolio", "revenue_stages", "verification", "quality")


def _backtest_tables(results: Results) -> list[Table]:
    table = partial(_stored, results, "backtest")
    caption = (
        "The share of openings that fell in each ranking's top cells. Eligible cells are those "
        "that the shortlist could have picked; active ones have some commerce."
    )
    return [
        table("backtest", "Every ranking, on stores of this kind", caption, BACKTEST),
        table("backtest_own", "Every ranking, on your own openings", caption, BACKTEST),
        table("gain_curves", "Gain curves", "The share of openings in each top percent of cells."),
        table("gain_curves_own", "Gain curves, on your own openings", ""),
        table("openings", "Openings and closures", "Between consecutive years."),
    ]


def _study_tables(results: Results) -> list[Table]:
    table = partial(_stored, results, "study")
    metrics = results.each_year("metrics")
    metrics = metrics.pivot_table(index=["year", "scope", "model"], columns="split", sort=False)
    metrics.columns = [f"{name}_{split}" for name, split in metrics.columns]
    return [
        Table(
            "metrics",
            "study",
            "How well density is predicted",
            "The paper's random split flatters, since neighbouring cells are near copies. Trust "
            "the held-out blocks. Errors are on density scaled from 0 to 1.",
            metrics.reset_index(),
            _columns(f"""{YEAR}
                scope       | Cells        | label
                model       | Model        | label
                r2_block    | R², blocks   | .3f
                r2_random   | R², random   | .3f
                rmse_block  | RMSE, blocks | .4f
                rmse_random | RMSE, random | .4f
                mae_random  | MAE, random  | .4f
                mse_random  | MSE, random  | .5f
            """),
            is_open=len(results.years) < 3,
        ),
        table(
            "verification",
            "Did zones with a gap then grow?",
            "The paper counts an unchanged zone as a success, and has no baseline. Skill takes a "
            "rate without ties that beats both the best constant guess and chance.",
            f"""{PAIR}
                scope                 | Cells          | label
                zones                 | Zones          | ,.0f
                ties                  | Ties           | ,.0f
                success_rate          | Paper's rate   | .0%
                rate_without_ties     | Without ties   | .0%
                ci_low                | 95% low        | .0%
                ci_high               | 95% high       | .0%
                baseline_without_ties | Constant guess | .0%
                null_rate             | Chance         | .0%
                verdict               | Verdict        | prose
            """,
        ),
        table(
            "advice",
            "The paper's advice",
            "The zones with the largest gap, in stores per km². The shortlist doesn't use it.",
            ZONE_GAPS,
        ),
        table(
            "radius_sensitivity",
            "How much hangs on the kernel's radius",
            "The study again, with every radius halved and doubled.",
            f"""{YEAR}
                radius_factor   | Factor         | g
                target_radius_m | Radius, m      | ,.0f
                block_r2        | R², blocks     | .3f
                top_zones_kept  | Top zones kept | .0f
                top_zones       | Top zones      | prose
            """,
        ),
        table(
            "presence",
            "Which cells hold a store",
            "Most cells hold none, so the weighted figures flatter: see those of the store class.",
            f"""{YEAR}
                set             | Set               | label
                precision       | Precision         | .3f
                recall          | Recall            | .3f
                f1              | F1                | .3f
                store_precision | Precision, stores | .3f
                store_recall    | Recall, stores    | .3f
                store_f1        | F1, stores        | .3f
            """,
        ),
        table(
            "importance",
            "Importances",
            "Each feature's share of the forest's importance, before and after pruning.",
            f"""{YEAR}
                feature           | Feature            | feature
                before            | Before             | .1%
                kept              | Kept               | flag
                after_all         | After              | .1%
                after_road_buffer | After, road buffer | .1%
            """,
        ),
        table(
            "coefficients",
            "Coefficients",
            "On features scaled from 0 to 1. The plain p-value treats cells as independent, so is "
            "too small; the other treats each block as one cluster.",
            f"""{YEAR}
                scope          | Cells            | label
                feature        | Feature          | feature
                gd             | Gradient descent | .3f
                ols            | Least squares    | .3f
                standard_error | Standard error   | .3f
                p              | p                | p
                p_block        | p, by block      | p
            """,
        ),
        table("rings", "Stores by distance from the centre", "", BANDS),
        table("road_bands", "Stores by distance from a main road", "", BANDS),
        table(
            "zone_density",
            "Stores in and near zones",
            "",
            f"""{YEAR}
                area               | Area              | label
                zones              | Zones             | ,.0f
                cells              | Cells             | ,.0f
                mean_density       | Stores per km²    | .2f
                share_of_stores_in | Stores inside     | .0%
                share_in_or_near   | Inside or near it | .0%
            """,
        ),
        table("zone_gaps", "Every zone's gap", "In stores per km²."),
        table("verification_zones", "Every zone's gap and later change", "In stores per km²."),
    ]


def _revenue_tables(results: Results) -> list[Table]:
    table = partial(_stored, results, "revenue")
    return [
        table(
            "revenue_stages",
            "What each stage adds",
            "On held-out stores, in log revenue. Pooled R² mostly recognises the chain; the "
            "figure within chains is what the site adds.",
            """
                label           | Stage            | text
                r2              | R²               | .3f
                r2_gain         | Gain             | +.3f
                within_chain_r2 | R² within chains | .3f
                rmse            | RMSE             | .3f
                median_error    | Median error     | .0%
                single_split_r2 | R², one split    | .3f
                note            | Use              | prose
            """,
        ),
        table(
            "revenue_chains",
            "Accuracy by chain",
            "Bias is the predicted total over the actual one, less 1.",
            """
                chain                   | Chain             | text
                stores                  | Stores            | ,.0f
                r2                      | R²                | .2f
                median_error            | Median error      | .0%
                chain_mean_median_error | That of the mean  | .0%
                coverage                | Inside interval   | .0%
                bias                    | Bias              | +.0%
            """,
        ),
        table(
            "revenue_selection",
            "What each selector keeps",
            "",
            """
                feature           | Feature           | feature
                lasso_coefficient | LASSO coefficient | +.3f
                lasso             | LASSO             | flag
                stability_share   | Resamples         | .0%
                stability         | Stable            | flag
                boruta            | Boruta            | text
            """,
        ),
        table(
            "revenue_left_out",
            "Stores left out",
            "",
            """
                id      | Store   | text
                name    | Name    | text
                revenue | Revenue | money
                months  | Months  | g
                reason  | Why     | prose
            """,
        ),
        table("revenue_importances", "Importances in the revenue model", ""),
        table("revenue_similar_stores", "Each candidate's most similar stores", ""),
        table("revenue_transfers", "Sales that each candidate takes from each store", ""),
        table("revenue_candidate_shap", "Each candidate's SHAP breakdown", ""),
    ]


def _data_tables(results: Results) -> list[Table]:
    table, quality = partial(_stored, results, "data"), results.table("quality")
    about = ["input", "file", "source", "date", "licence", "credit"]
    year = quality["edition"].mask(quality["edition"] == EVERY_YEAR)
    sources = quality.fillna({"date": year})[about].astype("string").drop_duplicates()
    unknown = "synthetic" if results.synthetic else "not stated"
    sources = sources.fillna(dict.fromkeys(about[3:], unknown))
    return [
        Table(
            "sources",
            "data",
            "Sources",
            "Check each licence before you pass this report on.",
            sources,
            [(name, name.title(), "prose" if name == "credit" else "text") for name in about],
            is_open=True,
        ),
        table(
            "quality",
            "What was read, and what was dropped",
            "Coverage is the share of the area that the data spans. A raster's rows are pixels.",
            """
                input     | Input    | text
                file      | File     | text
                datum     | Datum    | text
                rows_read | Read     | ,.0f
                rows_kept | Kept     | ,.0f
                coverage  | Coverage | .0%
                dropped   | Dropped  | prose
                notes     | Notes    | prose
            """,
        ),
        table(
            "categories",
            "Points and kernel radius by category",
            "",
            f"""{YEAR}
                category | Category        | feature
                points   | Points          | ,.0f
                radius_m | Radius, m       | ,.0f
                edge     | At the boundary | text
            """,
        ),
        table(
            "category_changes",
            "Each category's change",
            "Where all categories move alike, the map changed and not the street.",
            f"""{PAIR}
                category | Category | feature
                earlier  | Earlier  | ,.0f
                later    | Later    | ,.0f
                growth   | Change   | +.0%
            """,
        ),
    ]
