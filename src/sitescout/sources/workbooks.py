"""Excel and OpenDocument workbooks, with every cell read as text."""

import re
import zipfile
from pathlib import Path

import python_calamine as calamine

from sitescout.config.base import nearest_name
from sitescout.config.sources import Source
from sitescout.errors import InputError
from sitescout.sources import layout, limits
from sitescout.sources.cells import cell_text
from sitescout.sources.headers import PLACE_ROLES, headers_for, plain
from sitescout.sources.numbers import EITHER_MARK
from sitescout.sources.quality import Record
from sitescout.sources.rows import Rows

_EITHER_MARK = re.compile(EITHER_MARK)
_EXTENT = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')


def read_workbook(path: Path, source: Source, record: Record) -> Rows:
    file = path.name
    try:
        _check_size(path)
        with path.open("rb") as stream:  # by its contents, as an xlsx is often named xls
            book = calamine.CalamineWorkbook.from_filelike(stream)
        names = _sheet_names(book, file, source)
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except calamine.CalamineError as error:
        raise InputError(
            f"{file} can't be read as a workbook ({error}); save it again with no password or, "
            "if it is text, name it .csv"
        ) from None
    sheet = _choose([sheet for sheet in sheets if sheet.height], file, source)
    if len(sheets) > 1:
        record.note(f"Read the sheet '{sheet.name}'.")
    cells = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    at = layout.header_row(cells, file, source)
    table = layout.text_table(cells[at + 1 :], layout.unique_headers(cells[at]))
    return layout.without_empty(Rows(file, table, source, record, at + 2, usual_mark=None))


def _check_size(path: Path) -> None:
    """A sheet takes memory for every cell up to its last, however empty those between."""
    limits.check_limit(path.name, path.stat().st_size, limits.MAX_WORKBOOK_BYTES, "bytes")
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check_limit(path.name, size, limits.MAX_WORKBOOK_BYTES, "bytes unpacked")
        for name in archive.namelist():
            with archive.open(name) as stream:
                extent = _EXTENT.search(stream.read(4096))
            if extent:
                columns = sum((letter - 64) * 26**n for n, letter in enumerate(extent[1][::-1]))
                unit = f"cells, up to {extent[1].decode()}{extent[2].decode()}"
                limits.check_limit(path.name, columns * int(extent[2]), limits.MAX_CELLS, unit)


def _sheet_names(book: calamine.CalamineWorkbook, file: str, source: Source) -> list[str]:
    if not source.sheet:
        shown = calamine.SheetVisibleEnum.Visible
        return [sheet.name for sheet in book.sheets_metadata if sheet.visible == shown]
    if source.sheet in book.sheet_names:
        return [source.sheet]
    if names := [name for name in book.sheet_names if plain(name) == plain(source.sheet)]:
        return names
    hint = nearest_name(source.sheet, book.sheet_names)
    raise InputError(f"{file} has no sheet '{source.sheet}'; {hint}")


def _choose(
    sheets: list[calamine.CalamineSheet], file: str, source: Source
) -> calamine.CalamineSheet:
    """The one sheet that has coordinates, or a column that the config names."""

    def is_likely(sheet: calamine.CalamineSheet) -> bool:
        head = [str(cell) for row in sheet.to_python(nrows=layout.HEAD_ROWS) for cell in row]
        is_named = not layout.named_headers(source).isdisjoint(map(plain, head))
        return is_named or any(headers_for(role, head) for role in PLACE_ROLES)

    if not sheets:
        raise layout.empty_error(file)
    likely = list(filter(is_likely, sheets)) or sheets
    if len(likely) > 1:
        names = ", ".join(sheet.name for sheet in likely)
        raise InputError(f"{file} has the sheets {names}; choose one with `sheet`")
    return likely[0]


def _text(cell: object) -> str:
    text = cell_text(cell)
    # A fourth decimal keeps a true number from being taken for thousands.
    return f"{text}0" if isinstance(cell, float) and _EITHER_MARK.fullmatch(text) else text
