"""Checksums of the user's files. A date can't tell: an unzipped or copied file keeps an old one."""

import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path

# Reading more than this would hold up planning, so size and date stand in.
MOST_HASHED_BYTES = 1_000_000_000
_MEMO = Path(".snakemake", "checksums")


@cache
def checksum(file: str) -> str:
    """SHA-256, remembered in the working folder for as long as the file is untouched."""
    stat = Path(file).stat()
    if stat.st_size > MOST_HASHED_BYTES:
        return f"size:{stat.st_size},modified:{stat.st_mtime_ns}"
    state = f"{file} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
    memo = _MEMO / hashlib.sha256(state.encode(errors="replace")).hexdigest()
    with suppress(OSError):
        if len(digest := memo.read_text()) == 64:  # else its writing was cut short
            return f"sha256:{digest}"
    with Path(file).open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    with suppress(OSError):
        _MEMO.mkdir(exist_ok=True)
        memo.write_text(digest)
    return f"sha256:{digest}"
