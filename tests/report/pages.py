"""What the browser tests share."""

import csv
import io
import re
from pathlib import Path


def download(page, key):
    with page.expect_download() as started:
        page.locator(f"#table-{key}").get_by_text("Download CSV").click()
    text = Path(started.value.path()).read_bytes().decode("utf-8-sig")
    return started.value.suggested_filename, list(csv.DictReader(io.StringIO(text, newline="")))


def printed_pages(page):
    return len(re.findall(rb"/Type /Page\b", page.pdf(format="A4")))


def try_everything(page):
    """Press every switch, open a sheet from every table, and look for leaked non-values."""
    for tab in page.locator("#controls .tabs button, .picks .tabs button").all():
        tab.click()
    for box in page.locator(".overlays input").all():
        box.check()
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    texts = [page.locator("body").inner_text()]
    for table in page.locator(".table:has(.link)").all():
        link = table.locator(".link").last
        link.click()
        assert page.locator("#sheet h2").text_content().startswith(f"{link.text_content()}: ")
        texts.append(page.locator("#sheet").inner_text())
        page.keyboard.press("Escape")
    assert len(texts) > 1
    assert not re.findall(
        r".*(?:\b(?:nan|NaN|NaT|None|undefined|null|inf)\b|<NA>).*", "\n".join(texts)
    )
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
