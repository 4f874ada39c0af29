"""How much may be read. Each limit is far above real use, and is checked before allocating."""

from sitescout.errors import InputError

MAX_ROWS = 30_000_000
MAX_COLUMNS = 5_000
MAX_TEXT_BYTES = 2_000_000_000
MAX_JSON_BYTES = 600_000_000
MAX_WORKBOOK_BYTES = 1_000_000_000
MAX_CELLS = 50_000_000
MAX_GEOFILE_BYTES = 4_000_000_000
MAX_OSM_BYTES = 6_000_000_000
MAX_RASTER_PIXELS = 400_000_000
MAX_AREA_SIDE_KM = 2_500


def check_limit(file: str, amount: float, limit: float, unit: str) -> None:
    if amount > limit:
        raise InputError(
            f"{file} has at least {amount:,.0f} {unit}, past the limit of {limit:,}; "
            "cut it down to the study area and to the columns that you need"
        )
