"""The charts of the revenue model."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from sitescout.report import theme, words
from sitescout.report.figures.canvas import (
    WIDTH_IN,
    Drawn,
    chart,
    legend_below,
    log_scale,
    percent_scale,
    row_chart,
    tidy,
)
from sitescout.report.results import Results

MAX_FEATURES, MAX_SERIES, MAX_DOTS = 15, 6, 3000
Chart = tuple[str, str, Figure]


def revenue_charts(results: Results) -> Iterator[Drawn]:
    """A stage that did not run left an empty table, and gets no figure."""
    charts = {
        "predicted_actual": (_predicted_actual, "stores"),
        "shap_summary": (_shap_summary, "store_shap"),
        "revenue_importances": (_importances, "importances"),
        "correlation": (_correlation, "correlation"),
        "lasso_path": (_lasso_path, "lasso_path"),
        "stability": (_stability, "selection"),
        "boruta": (_boruta, "boruta"),
        "tuning": (_tuning, "tuning"),
        "variogram": (_variogram, "variogram"),
    }
    for name, (draw, key) in charts.items():
        if len(table := results.table(f"revenue_{key}")) and (found := draw(results, table)):
            yield Drawn(name, "revenue", *found)


def _names(features: pd.Series | pd.Index) -> list[str]:
    return [words.feature(name) for name in features]


def _predicted_actual(results: Results, stores: pd.DataFrame) -> Chart:
    figure, axes = chart(4.4, xlabel="Predicted, without seeing the store", ylabel="Actual revenue")
    chain = stores["chain"].fillna("no chain")
    named = chain.value_counts().index[: MAX_SERIES - 1]
    groups = [(chain == name, name, theme.SERIES[n]) for n, name in enumerate(named)]
    groups.append((~chain.isin(named), "other chains", theme.GREY))
    handles = [
        axes.scatter(
            stores["predicted"][among],
            stores["revenue"][among],
            float(np.clip(6000 / len(stores), 3, 24)),
            colour,
            marker=marker,
            alpha=0.7,
            linewidths=0,
            label=tidy(name, 22),
            rasterized=len(stores) > 300,
        )
        for (among, name, colour), marker in zip(groups, "os^Dvo", strict=False)
        if among.any()
    ]
    ends = np.quantile(stores[["predicted", "revenue"]], [0, 1])
    axes.plot(ends, ends, color=theme.INK, linewidth=0.8)
    for which in "xy":
        log_scale(axes, which)
    if len(handles) > 1:
        legend_below(figure, handles, markerscale=1.6)
    caption = "A perfect prediction would lie on the line. Both scales are logarithmic."
    return "Predicted against actual", caption, figure


def _shap_summary(results: Results, shap: pd.DataFrame) -> Chart | None:
    shap = shap[shap["kind"].isin(["feature", "kriged"])]
    size = shap["shap"].abs().groupby(shap["term"]).mean()
    terms = size[size > 1e-9].nlargest(MAX_FEATURES).index
    if terms.empty:
        return None
    figure, axes, _ = row_chart(_names(terms), xlabel="Effect on log revenue")
    shap = shap[shap["term"].isin(terms) & shap["id"].isin(shap["id"].unique()[:MAX_DOTS])]
    # A swarm: dots spread out as far as their part of the row is crowded.
    step = np.ptp(shap["shap"].to_numpy()) / 60 or 1
    crowd = shap.groupby(["term", (shap["shap"] / step).round()])["id"].transform("size")
    spread = (crowd / crowd.groupby(shap["term"]).transform("max")) ** 0.5
    jitter = np.random.default_rng(0).uniform(-0.4, 0.4, len(shap))
    colours = LinearSegmentedColormap.from_list("", [theme.ORANGE, theme.SIGNS[0]])
    drawn = axes.scatter(
        shap["shap"],
        terms.get_indexer(shap["term"]) + jitter * spread,
        5,
        shap["value"].groupby(shap["term"]).rank(pct=True),
        cmap=colours.with_extremes(bad=theme.GREY),
        vmin=0,
        vmax=1,
        linewidths=0,
        plotnonfinite=True,
        rasterized=True,
    )
    axes.axvline(0, color=theme.MUTED, linewidth=0.6)
    bar = figure.colorbar(drawn, aspect=35)
    bar.set_ticks([0, 1], labels=["low", "high"])
    caption = (
        "A dot per store, coloured by the feature's value. An effect of +0.1 raises revenue by "
        "about 10%. These are associations, not causes. The chain's own effect is left out."
    )
    return "SHAP summary", caption, figure


def _importances(results: Results, table: pd.DataFrame) -> Chart:
    table = table.nlargest(MAX_FEATURES, "impurity")
    figure, axes, rows = row_chart(_names(table["feature"]), xlabel="Share of impurity removed")
    axes.barh(rows - 0.2, table["impurity"], 0.4, label="Random forest")
    axes.barh(rows + 0.2, table["boosting_impurity"], 0.4, label="Gradient boosting")
    percent_scale(axes.xaxis)
    axes.legend(loc="lower right")
    return "Importances", "What the trees split on, to predict what the chain mean leaves.", figure


def _correlation(results: Results, table: pd.DataFrame) -> Chart | None:
    if len(table) < 2:
        return None
    # By position, as a feature may share its name with the first column.
    matrix = table.iloc[:, 1:].to_numpy(float)
    order = np.argsort(-np.abs(matrix[-1]), kind="stable")[: MAX_FEATURES + 1]
    numbers = ["R", *map(str, range(1, len(order)))]
    names = _names(table.iloc[order, 0])
    figure, axes, rows = row_chart(
        [f"{tidy(a, 33)}  {b:>2}" for a, b in zip(names, numbers, strict=True)]
    )
    colours = LinearSegmentedColormap.from_list("", theme.TWO_SIDED)
    drawn = axes.imshow(matrix[np.ix_(order, order)], colours, aspect="auto", vmin=-1, vmax=1)
    axes.set_xticks(rows, numbers, fontsize=7)
    axes.grid(visible=False)
    figure.colorbar(drawn, aspect=35, ticks=[-1, 0, 1])
    caption = f"The {len(order) - 1} of {len(matrix) - 1} features most correlated with revenue."
    return "Correlation matrix", caption, figure


def _lasso_path(results: Results, path: pd.DataFrame) -> Chart:
    path = path.pivot_table(index="alpha", columns="feature", values="coefficient")
    alphas = results.table("revenue_lasso_alpha")
    chosen = alphas[alphas["chosen"]].iloc[0]
    # Those that enter first.
    leading = (path != 0).sum().nlargest(MAX_SERIES).index
    figure = Figure((WIDTH_IN, 5), layout="constrained")
    axes, errors = figure.subplots(2, sharex=True, height_ratios=[3, 1])
    rest = path.drop(columns=leading).reindex([*path.index, np.nan])
    axes.plot(np.tile(rest.index, rest.shape[1]), rest.to_numpy().T.ravel(), c=theme.RULE, lw=0.7)
    lines = [axes.plot(path[name], label=tidy(words.feature(name)))[0] for name in leading]
    low, high = alphas["mse"] - alphas["mse_se"], alphas["mse"] + alphas["mse_se"]
    errors.fill_between(alphas["alpha"], low, high, color=theme.RULE)
    errors.plot(alphas["alpha"], alphas["mse"], color=theme.INK)
    for panel, label in ((axes, "Coefficient"), (errors, "Held-out MSE")):
        panel.axvline(chosen["alpha"], color=theme.INK, linestyle=":", linewidth=1)
        panel.set_ylabel(label)
    errors.set_xlabel("Penalty (alpha)")
    log_scale(errors, "x")
    legend_below(figure, lines, 2)
    kept = words.counted(int(chosen["features"]), "feature")
    return "LASSO path", f"Cross-validation chose the dotted penalty, which keeps {kept}.", figure


def _stability(results: Results, selection: pd.DataFrame) -> Chart:
    table = selection.nlargest(MAX_FEATURES, "stability_share")
    figure, axes, rows = row_chart(
        _names(table["feature"]), xlabel="Share of resamples", xlim=(0, 1)
    )
    colours = np.where(table["stability"], theme.BLUE, theme.GREY)
    axes.barh(rows, table["stability_share"], 0.7, color=colours)
    threshold = results.summary("revenue_summary")["stability_threshold"]
    axes.axvline(threshold, color=theme.INK, linestyle=":", linewidth=1)
    percent_scale(axes.xaxis)
    caption = (
        f"How often LASSO picks each feature on random halves of the stores. "
        f"{selection['stability'].sum()} of {len(selection)} reach the threshold."
    )
    return "Stability selection", caption, figure


def _boruta(results: Results, rounds: pd.DataFrame) -> Chart:
    spread = rounds.groupby("feature")["importance"].quantile(np.array([0.1, 0.5, 0.9])).unstack()
    spread = spread.nlargest(MAX_FEATURES, 0.5)
    decisions = results.table("revenue_selection").set_index("feature")["boruta"]
    palette = {"confirmed": theme.BLUE, "tentative": theme.ORANGE, "rejected": theme.GREY}
    colours = decisions[spread.index].map(palette).tolist()
    figure, axes, rows = row_chart(_names(spread.index), xlabel="Times the best shuffled feature")
    axes.hlines(rows, spread[0.1], spread[0.9], colours, linewidth=1.5)
    axes.scatter(spread[0.5], rows, 22, colours, zorder=3)
    axes.axvline(1, color=theme.INK, linestyle=":", linewidth=1)
    axes.legend(handles=[Patch(color=c, label=name) for name, c in palette.items()], loc=4)
    caption = (
        "Importance over the rounds: the median, and the middle 80%. "
        f"{(decisions == 'confirmed').sum()} of {len(decisions)} features are confirmed."
    )
    return "Boruta", caption, figure


def _tuning(results: Results, trials: pd.DataFrame) -> Chart:
    figure, axes = chart(3, xlabel="Trial", ylabel="RMSE of log revenue")
    axes.scatter(trials["trial"], trials["rmse"], 20, theme.GREY, label="Trial")
    axes.step(trials["trial"], trials["best_rmse"], where="post", label="Best so far")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return "Tuning the forest", "Bayesian search, scored on the training stores' folds.", figure


def _variogram(results: Results, bins: pd.DataFrame) -> Chart:
    figure, axes = chart(3, xlabel="Distance between stores, km", ylabel="Semivariance")
    sizes = 8 + 50 * bins["pairs"] / bins["pairs"].max()
    axes.scatter(bins["distance_m"], bins["semivariance"], sizes, theme.GREY, label="Residuals")
    axes.plot(bins["distance_m"], bins["fitted"], label="Fitted")
    axes.set(xlim=(0, None), ylim=(0, 1.15 * bins[["semivariance", "fitted"]].max(axis=None)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda metres, _: f"{metres / 1000:g}"))
    axes.legend(loc="lower right")
    is_kept = "kriging" in results.summary("revenue_summary")["stages"]
    caption = "A curve that rises from the left means that near stores share their errors. "
    caption += f"Kriging is {'in' if is_kept else 'not in'} the final model."
    return "Variogram of the residuals", caption, figure
