"""Which encoding a text file is in."""

import charset_normalizer

from sitescout.errors import InputError

# GB2312 is the everyday core of GBK, and GB18030 is its successor.
_ENCODINGS = ["utf_8", "utf_16", "gb2312", "cp1252", "gb18030"]


def detect_encoding(data: bytes, file: str) -> str:
    # Long samples, as one accent among thousands of digits may be all there is to go by.
    found = charset_normalizer.from_bytes(
        data, steps=2, chunk_size=1 << 15, cp_isolation=_ENCODINGS, threshold=1
    )
    if not found:
        raise InputError(f"{file} is not text in UTF-8, UTF-16, GBK or cp1252; set `encoding`")
    best = min(found, key=_rank).encoding
    return "gb18030" if best == "gb2312" else best


def _rank(match: charset_normalizer.CharsetMatch) -> tuple[bool, float, int]:
    """A table has too few words for the library's own ranking, which goes by language."""
    order = min(map(_ENCODINGS.index, set(match.could_be_from_charset) & set(_ENCODINGS)))
    return order > 0, match.chaos, order
