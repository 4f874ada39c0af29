"""Numbers and degrees as people type them."""

import math
import re
import unicodedata
from collections.abc import Iterable

BLANKS = frozenset(
    ["", "-", "--", "–", "—", ".", "..", "?", "[]", "na", "n/a", "n.a.", "nan", "nat", "null"]
) | {"none", "nil", "#n/a", "(x)", "\\n", "unknown", "tbd", "无", "暂无"}
# 1,234 is a thousand or so in London, and one and a bit in Berlin.
EITHER_MARK = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"

_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽฿₺₫]|USD|EUR|GBP|CNY|RMB|AUD|CAD|CHF|JPY|INR|kr\.?|zł|元)"
_WITH_MARK = {
    mark: re.compile(
        rf"[-+]?(?:\d*|[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}})"
        rf"(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_ANGLE = re.compile(
    r"([NSEW]?) *([-+]?)(\d+(?:\.\d+)?) *[°ºo度]? *(?:(\d+(?:\.\d+)?) *['′’分] *)?"
    r"(?:(\d+(?:\.\d+)?) *(?:[\"”秒]|''|′′) *)?([NSEW]?)"
)


def is_blank(text: str) -> bool:
    return text.strip().lower() in BLANKS


def readings(text: str) -> dict[str, float]:
    """The text's value under each decimal mark that can read it; none if it is no number."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    text = re.sub(rf"{_CURRENCY}|['’]|[.,]-$|(?<!\d)\s|\s(?!\d)|\s(?=\d{{3}})", "", text)
    if text.lower() in BLANKS:  # accountants write "$ -" for zero
        return dict.fromkeys(".,", 0.0) if text == "-" else {}
    text = re.sub(r"^\((.+)\)$|^(.+)-$", r"-\1\2", text)
    digits, scale = (text[:-1], 100) if text.endswith("%") else (text, 1)
    values = {}
    for mark, group in (".,", ",."):
        if _WITH_MARK[mark].fullmatch(digits) and re.match(r"[-+]?[.,]?\d", digits):
            values[mark] = float(digits.replace(group, "").replace(mark, ".")) / scale
    return {mark: value for mark, value in values.items() if math.isfinite(value)}


def marks_shown(texts: Iterable[str]) -> set[str]:
    """The decimal marks that some text can't be read without."""
    return {next(iter(found)) for found in map(readings, texts) if len(found) == 1}


def degrees(text: str) -> float:
    """An angle such as 39°54'15"N or -93,6; infinity where the text is none."""
    if is_blank(text):
        return math.nan
    tidy = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    found = _ANGLE.fullmatch(
        tidy.strip("' ").replace(",", ".") if "°" not in tidy else tidy.replace(",", ".")
    )
    if not found:
        return min(readings(text).values(), key=abs, default=math.inf)
    before, sign, whole, minutes, seconds, after = found.groups()
    value = float(whole) + float(minutes or 0) / 60 + float(seconds or 0) / 3600
    return -value if sign == "-" or (before or after) in ("S", "W") else value
