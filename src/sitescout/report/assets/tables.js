// Tables sort, filter and download. They are complete in the markup, so they need no script to be read.

const isNumber = (cell) => "v" in cell.dataset;
const valueOf = (cell) => cell.dataset.v ?? cell.textContent;

function enhanceTable(details, openSite) {
  const { key, kind } = details.dataset;
  const body = details.querySelector("tbody");
  const rows = [...body.rows];
  const headings = all("th", details);
  const collator = new Intl.Collator(undefined, { numeric: true });

  function sort(heading, column) {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const compare = isNumber(rows[0].cells[column]) ? (a, b) => a - b : collator.compare;
    const keyed = rows.map((row) => [valueOf(row.cells[column]), row]);
    // Blanks go last either way.
    keyed.sort(([a], [b]) => (a === "") - (b === "") || sign * compare(a, b));
    body.replaceChildren(...keyed.map(([, row]) => row));
  }

  function filter(query) {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    for (const row of rows) {
      const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
    count.textContent = words.length ? `${rows.filter((row) => !row.hidden).length} of ${rows.length}` : "";
  }

  function download() {
    const shown = [headings, ...[...body.rows].filter((row) => !row.hidden).map((row) => [...row.cells])];
    const text = shown.map((cells) => cells.map(csvField).join(",")).join("\r\n");
    // The byte-order mark tells Excel that this is UTF-8.
    const href = URL.createObjectURL(new Blob(["\ufeff", text, "\r\n"], { type: "text/csv" }));
    h("a", { href, download: `${data.name}-${key}${data.synthetic ? "-synthetic" : ""}.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  headings.forEach((heading, column) => {
    heading.replaceChildren(button(heading.textContent, () => sort(heading, column)));
  });
  const count = h("output", { className: "quiet" });
  const search = h("input", { type: "search", placeholder: "Filter", oninput: () => filter(search.value) });
  search.setAttribute("aria-label", `Filter: ${details.querySelector("h3").textContent}`);
  details.querySelector(".tools").append(count, search, button("Download CSV", download));
  if (kind) {
    body.addEventListener("click", ({ target }) => {
      const link = target.closest("tr")?.querySelector("button");
      if (link) openSite(kind, rowOf(kind, link.textContent), link);
    });
  }
}

/** A spreadsheet would run text that starts like a formula. */
function csvField(cell) {
  if (isNumber(cell)) return cell.dataset.v;
  return `"${cell.textContent.replace(/^(?=[=+\-@\t\r\n])/, "'").replaceAll('"', '""')}"`;
}
