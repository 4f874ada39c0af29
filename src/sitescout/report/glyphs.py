"""The Chinese, Japanese and Korean letters of a page, as a font for readers who have none."""

import base64
import io
import re

from noto_cjk_sans_otc import FONT_PATH

_LETTER = re.compile("[\u2e80-\ud7ff\uf900-\ufaff\uff00-\uffef]")
_SIMPLIFIED_CHINESE = 2  # its place in the collection
_LAYOUT_TABLES = ["GSUB", "GPOS", "GDEF", "BASE", "VORG", "vhea", "vmtx", "DSIG"]


def font_face(*texts: str) -> str:
    """A CSS rule for the family `Bundled`; empty where the texts need none."""
    if not (letters := {letter for text in texts for letter in _LETTER.findall(text)}):
        return ""
    from fontTools import subset, ttLib

    font = ttLib.TTFont(
        str(FONT_PATH), fontNumber=_SIMPLIFIED_CHINESE, recalcTimestamp=False, recalcBBoxes=False
    )
    options = subset.Options(hinting=False, desubroutinize=True, drop_tables=_LAYOUT_TABLES)
    options.name_IDs = ["*"]  # keeps the font's licence with it
    subsetter = subset.Subsetter(options)
    subsetter.populate(text="".join(letters))
    subsetter.subset(font)
    font.flavor = "woff"
    font.save(packed := io.BytesIO())
    data = base64.b64encode(packed.getvalue()).decode()
    return f"@font-face {{ font-family: Bundled; src: url(data:font/woff;base64,{data}); }}"
