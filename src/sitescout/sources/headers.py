"""Tell a column's role from its header."""

import re
import unicodedata
from collections.abc import Iterable

# Per role, tiers of headers from the surest down. Two matches within a tier are ambiguous.
_TIERS = {
    "lon": [
        "lon lng long longitude 经度 longitud längengrad laengengrad länge",
        "x xcoord xcoordinate coordx coordinatex pointx x坐标 坐标x easting locationx",
    ],
    "lat": [
        "lat latitude 纬度 latitud breitengrad breite",
        "y ycoord ycoordinate coordy coordinatey pointy y坐标 坐标y northing locationy",
    ],
    "wkt": ["wkt wktgeom geometry geom thegeom", "shape point"],
    "location": [
        "lonlat lnglat longlat longitudelatitude 经纬度",
        "location coordinates coords coordinate 坐标 位置 position geolocation gps",
    ],
    "lat_lon": ["latlon latlng latlong latitudelongitude geopoint geopoint2d"],
    "id": ["id", "poiid storeid siteid storeno storenumber storecode 编号 门店编号"],
    "name": [
        "name 名称 namesprimary",
        "storename sitename poiname tradingname zonename areaname 店名 门店名称 nombre nom",
        "namelsad featurenam featurename title label",
    ],
    "category": ["category 类别 分类", "type 类型", "class fclass kind 大类"],
    "class": ["highway roadclass mtfcc", "fclass", "class 道路等级", "roadtype"],
    "type": ["type zonetype 类型"],
    "opened": ["opened opendate openingdate dateopened openedon 开业日期 开业时间", "open opening"],
    "closed": [
        "closed closedate closingdate dateclosed closedon 闭店日期 关店日期",
        "close closing",
    ],
    "revenue": ["revenue sales turnover 营业额 销售额 umsatz ventas"],
    "chain": ["chain banner brand format 品牌"],
    "address": ["address addr street streetaddress 地址 postcode zip zipcode adresse dirección"],
}
TIERS = {role: [tier.split() for tier in tiers] for role, tiers in _TIERS.items()}
PLACE_ROLES = ("lon", "lat", "location", "lat_lon", "wkt")
KNOWN = {header for tiers in TIERS.values() for tier in tiers for header in tier}


def plain(header: str) -> str:
    """A header without its case, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", header).casefold()))


def headers_for(role: str, headers: Iterable[str], *, projected: bool = False) -> list[str]:
    """The best matches for a role. With a projected CRS, x and y come before lon and lat."""
    headers = list(headers)
    tiers = TIERS[role]
    for tier in reversed(tiers) if projected else tiers:
        if found := [header for header in headers if plain(header) in tier]:
            return found
    if role in ("lon", "lat"):  # store_lng, Latitude (deg), 高德经度
        other = "lat" if role == "lon" else "lon"
        return [h for h in headers if _mentions(h, role) and not _mentions(h, other)]
    if role in ("revenue", "opened", "closed"):  # sales_2021, Year opened
        return [header for header in headers if _mentions(header, role)]
    return []


def _mentions(header: str, role: str) -> bool:
    words = re.findall(r"[经纬]度|营业额|销售额|[A-Z]?[a-z]+|[A-Z]+(?![a-z])", header)
    # "Long name" is no longitude.
    return any(word.lower() in TIERS[role][0] and word.lower() != "long" for word in words)
