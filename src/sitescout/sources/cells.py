"""Cells as text, and the patterns that choose among them."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Column: TypeAlias = pa.Array | pa.ChunkedArray
_SPACES = " \t\r\n\u00a0\u200b\u202f\u3000\ufeff"
_BLANKS = {"", "-", "--", "–", "—", ".", "..", "?", "[]", "na", "n/a", "n.a.", "nan", "nat", "null"}
_BLANKS |= {"none", "nil", "#n/a", "(x)", "\\n", "unknown", "tbd", "无", "暂无"}


def is_blank(text: str) -> bool:
    return text.strip().lower() in _BLANKS


def as_text(values: Column) -> Column:
    """Trimmed text, in which a missing value is empty."""
    kind = values.type
    if pa.types.is_floating(kind) or pa.types.is_nested(kind) or "binary" in str(kind):
        values = pa.array([cell_text(value) for value in values.to_pylist()], pa.string())
    return pc.utf8_trim(pc.fill_null(pc.cast(values, pa.string()), ""), _SPACES)


def cell_text(value: object) -> str:
    """A typed cell as a person would write it: the id 12.0 is 12."""
    if isinstance(value, float):
        return "" if math.isnan(value) else str(int(value)) if value.is_integer() else repr(value)
    return "" if value is None else str(value)


def fits(texts: Column, regex: str) -> np.ndarray:
    return pc.match_substring_regex(texts, regex).to_numpy(zero_copy_only=False)


def comparable(text: str) -> str:
    """A value without its typography, or the zeros that a spreadsheet adds to or takes from it."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())
    return re.sub(r"^0*(\d+?)(?:[.,]0{1,2})?$", r"\1", text.removesuffix(".") or text)


def commonest_spellings(texts: Sequence[str], counts: Iterable[int]) -> list[str]:
    """Each text as it is most often spelled, whatever its case and spacing."""
    spelling = {comparable(text): text for _, text in sorted(zip(counts, texts, strict=True))}
    return [spelling[comparable(text)] for text in texts]


def matches(texts: Sequence[str], patterns: Iterable[str]) -> np.ndarray:
    """Which texts fit any pattern, in which `*` stands for any text and `?` for one character."""
    patterns = set(patterns)
    wild = {pattern for pattern in patterns if re.search(r"[*?]", pattern) and pattern != "?"}
    exact = set(map(comparable, patterns - wild))
    found = np.array([comparable(text) in exact for text in texts], bool)
    for pattern in wild:
        like = re.sub(r"([%_\\])", r"\\\1", pattern).replace("*", "%").replace("?", "_")
        hits = pc.match_like(pa.array(texts, pa.string()), like, ignore_case=True)
        found |= hits.to_numpy(zero_copy_only=False)
    return found
