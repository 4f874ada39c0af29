"""Addresses, which may hold a password or a token."""

import re
from urllib.parse import unquote


def public(url: str) -> str:
    """An address without the parts that may be secret, for messages and manifests."""
    # A password that was not escaped may itself hold / ? or #.
    login = r"(?<=//)(?:[^/?#:]*:(?!\d*(?:[/?#]|$)).*@|[^/?#]*@)"
    return re.sub(r"(?s)[?#].*", "", re.sub(login, "", url, count=1))


def file_name(path: str) -> str:
    """The last part of an address's path, made safe to store under."""
    return re.sub(r"[^\w.\-]+", "_", unquote(path).rpartition("/")[2])[-60:].lstrip(".")
