// Ties the lists, the tables, the map and the sheet together.

const drawer = byId("sheet");
let opener;

function openSite(kind, row, from = opener) {
  // Of a very long list, only the first sites have a sheet.
  if (!data.sites[kind][row]) return;
  opener = from;
  const actions = [button("Print", () => print()), button("Close", closeSite)];
  drawer.replaceChildren(makeSheet(kind, row, openSite, actions));
  drawer.show();
  drawer.scrollTop = 0;
  drawer.querySelector("h2").focus({ preventScroll: true });
  atlas.select(data.sites[kind][row]);
}

function closeSite() {
  drawer.close();
  atlas.select(null);
  opener?.focus({ preventScroll: true });
}

const atlas = makeMap(openSite);
const lists = all(".list");
const picks = lists.flatMap((list) =>
  all("li button", list).map((element) => ({ element, kind: list.dataset.kind, row: Number(element.dataset.row) })),
);
for (const { element, kind, row } of picks) element.onclick = () => openSite(kind, row, element);
exclusive(all(".picks .tabs button"), (index) => {
  lists.forEach((list, i) => list.classList.toggle("current", i === index));
  atlas.showOnly(lists[index].dataset.kind);
});
for (const table of all(".table")) enhanceTable(table, openSite);
for (const link of all('.picks a[href^="#table-"]')) link.onclick = () => void (byId(link.hash.slice(1)).open = true);
byId("print").onclick = () => print();
addEventListener("keydown", ({ key }) => key === "Escape" && drawer.open && closeSite());
addEventListener("beforeprint", () => {
  const newSites = drawer.open ? [] : picks.filter(({ kind }) => kind !== "stores");
  byId("printed-sheets").replaceChildren(...newSites.map(({ kind, row }) => makeSheet(kind, row, openSite)));
});
document.body.dataset.ready = "";
