"""Dates in the usual spellings."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime, timedelta

from dateutil import parser

from sitescout.sources.numbers import is_blank

_TIME = r"[T ,]+\d{1,2}:\d\d.*$"
_EXCEL_EPOCH = datetime(1899, 12, 30)
# What databases write for "no date", and people for "not closed".
_NO_DATE = r"0+|0000-00-00|9999.*|.*[/.-]9999|1899-12-3.|1900-01-0[01]|open|active|present|营业中"
_LATEST_SHORT_YEAR = 49


def date_readings(text: str) -> dict[bool, datetime | None]:
    """The date with the day first (True) and the month first (False), where each is possible.

    A bare year or month is its first day.
    """
    text = re.sub(_TIME, "", unicodedata.normalize("NFKC", text).strip().lstrip("'"))
    if is_blank(text) or re.fullmatch(_NO_DATE, text.lower()):
        return {True: None, False: None}
    if found := re.fullmatch(r"(\d\d?)([-/. ]) ?(\d\d?)[-/. ] ?(\d{4}|\d\d)", text):
        first, second, year = (int(found[group]) for group in (1, 3, 4))
        dates = {}
        for day_first, (day, month) in {True: (first, second), False: (second, first)}.items():
            with suppress(ValueError):
                dates[day_first] = datetime(_full_year(year), month, day)
        # Dots go with the day first wherever they are used.
        return {True: dates[True]} if found[2] == "." and True in dates else dates
    with suppress(ValueError, OverflowError):
        date = _one_reading(text)
        if 1700 <= date.year <= 2200:
            return {True: date, False: date}
    return {}


def _one_reading(text: str) -> datetime:
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        return _EXCEL_EPOCH + timedelta(days=int(float(text)))
    text = re.sub(r"^(\d{4})\.0$", r"\1", text)
    if found := re.fullmatch(r"(\d{4})(?:[-/.年 ]*(\d\d?)(?:[-/.月 ]*(\d\d?))?)?[年月日]?", text):
        year, month, day = (int(part or 1) for part in found.groups())
        return datetime(year, month, day)
    if found := re.fullmatch(r"([A-Za-z]+)[-' ]+(\d\d)", text):  # Mar-19, as Excel shows a month
        text = f"{found[1]} {_full_year(int(found[2]))}"
    # Without a year of its own, the text takes one that is refused.
    return parser.parse(text, default=datetime(1, 1, 1), dayfirst=True, ignoretz=True)


def _full_year(year: int) -> int:
    return year if year > 99 else year + (2000 if year <= _LATEST_SHORT_YEAR else 1900)
