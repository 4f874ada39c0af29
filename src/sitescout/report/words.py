"""Numbers and names as a reader should see them."""

import math
import re
from collections.abc import Callable
from typing import Any

import pandas as pd

MISSING = "–"


def number(value: float, digits: int = 3) -> str:
    """At least `digits` significant digits, and never an exponent."""
    if abs(value) < 1e-6:
        return "0"
    places = max(digits - 1 - math.floor(math.log10(abs(value))), 0)
    text = f"{value:,.{places}f}"
    return text.rstrip("0").rstrip(".") if places and float(value).is_integer() else text


def short(value: float) -> str:
    """1.25M or 840k: three digits are more than an estimate can claim."""
    rounded = float(f"{value:.3g}")
    for size, suffix in ((1e9, "bn"), (1e6, "M"), (1e3, "k")):
        if abs(rounded) >= size:
            return f"{rounded / size:.3g}{suffix}"
    return f"{rounded:g}" if abs(rounded) >= 1e-4 else "0"


def money(value: float, currency: str) -> str:
    sign, amount = "−" * int(value < 0), short(abs(value))
    if currency.isalpha():
        return f"{sign}{amount} {currency}"
    return f"{sign}{currency}{amount}"


def feature(name: Any) -> str:
    """`poi_office_5min` as "office places within 5 min"."""
    text = re.sub(r"^poi_(.+?)((?:_[\d.]+m(?:in)?)?)$", r"\1_places\2", str(name))
    text = re.sub(r"_([\d.]+)(min|m)$", r" within \1 \2", text)
    text = re.sub(r"_(km2|m2|km|m)\b", r" (\1)", text).replace("m2)", "m²)")
    # A layer and its column often share a name.
    text = re.sub(r"^([^\W_]+)_\1(?![^\W_])", r"\1", text)
    return _TERMS.get(text, re.sub(r"\bpois\b", "all places", text.replace("_", " ")))


def band(name: str) -> str:
    return re.sub(r"(min|m)$", r" \1", name)


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def show(value: Any, kind: str) -> str:
    """A cell's text. `kind` is a format such as `.0%`, or one of the names below."""
    if pd.isna(value):
        return "" if kind in TEXT_KINDS else MISSING
    if kind in TEXT_KINDS or isinstance(value, str):
        return TEXT_KINDS.get(kind, str)(value)
    text = _NUMBER_KINDS[kind](value) if kind in _NUMBER_KINDS else format(value, kind)
    return re.sub(r"^[+-](?=[0.]+%?$)", "", text).replace("-", "−")


_TERMS = {
    "base": "typical store",
    "kriged": "nearby stores' results",
    "mean_correction": "from median to mean",
    "chain": "chain or format",
}
LABELS = {
    "rf": "Random forest",
    "gd": "Gradient descent",
    "ols": "Least squares",
    "all": "All cells",
    "road_buffer": "Road buffer",
    "eligible": "Eligible cells",
    "active": "Active cells",
    "forecast": "Forecast",
    "scorecard": "Your scorecard",
    "paper_gap": "The paper's gap",
    "target_density": "Density of such stores",
    "target_in_cell": "Such stores in the cell",
    "competitors_in_cell": "Competitors in the cell",
    "all_pois": "All points of interest",
    "best_layer": "Best single layer",
}


def label(key: Any) -> str:
    return LABELS.get(key, sentence(str(key)))


TEXT_KINDS: dict[str, Callable[[Any], str]] = {
    "text": str,
    "prose": str,
    "label": label,
    "feature": feature,
    "flag": lambda value: "yes" if value else "no",
}
_NUMBER_KINDS = {
    "number": number,
    "money": lambda value: f"{value:,.0f}" if abs(value) >= 100 else number(value),
    "estimate": lambda value: number(float(f"{value:.3g}")),
    "p": lambda value: "<0.001" if value < 0.001 else f"{value:.3f}",
}
