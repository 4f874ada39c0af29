// The map, its switches and its legend.

const MAX_PINS = 20;

function makeMap(openSite) {
  const map = L.map("map", {
    renderer: L.canvas({ tolerance: 4 }),
    attributionControl: false,
    zoomSnap: 0.25,
    maxZoom: 19,
    fadeAnimation: false,
    // The wheel scrolls the page until the map has been clicked or tabbed to.
    scrollWheelZoom: false,
  });
  map.on("focus", () => map.scrollWheelZoom.enable()).on("blur", () => map.scrollWheelZoom.disable());
  const everything = data.grid ? data.bounds : Object.values(data.sites).flat().map(({ lat, lon }) => [lat, lon]);
  const fit = () => map.fitBounds(everything, { padding: data.grid ? [12, 12] : [36, 36], animate: false });
  /** The whole area, unless the first list's pins would then hide each other. */
  function start() {
    fit();
    const first = (data.sites[listed[0]] ?? []).map(({ lat, lon }) => [lat, lon]);
    if (first.length < 2 || !data.grid) return;
    const zoom = Math.min(map.getBoundsZoom(first) - 1.25, map.getZoom() + 2);
    if (zoom > map.getZoom() + 0.5) map.setView(L.latLngBounds(first).getCenter(), zoom, { animate: false });
  }

  const home = Object.assign(L.control({ position: "topright" }), { onAdd: () => button("Whole area", fit) });
  L.DomEvent.disableClickPropagation(home.addTo(map).getContainer());
  const metresPerPixel = () => (40_075_017 * Math.cos((map.getCenter().lat * Math.PI) / 180)) / MERCATOR.scale(map.getZoom());
  const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
  // Dots and roads grow as they get room, so that they never hide the cells.
  const diagonalM = MERCATOR.distance(...data.bounds.map((corner) => L.latLng(corner)));
  const dotRadius = (count) => clamp(diagonalM / Math.sqrt(count) / metresPerPixel() / 20, 1.6, 5);
  const roadWeight = (name, most) => clamp(data.spacingM[name] / metresPerPixel() / 8, 0.1, most);
  L.control.scale({ imperial: false }).addTo(map);
  if (data.tiles) L.tileLayer(data.tiles, { maxZoom: 19, zIndex: 0 }).addTo(map);
  // Lines go under everything that can be clicked, whichever is switched on last.
  map.createPane("lines").style.cssText = "z-index: 300; pointer-events: none";
  const drawn = { renderer: L.canvas({ pane: "lines" }), interactive: false };
  const line = (name, style) => L.polyline(lines[name], { ...drawn, ...style });
  line("boundary", { color: colour("ink"), weight: 1.2 }).addTo(map);

  let year = data.year;
  const dots = (steps, style) => unpack(steps).map((at) => L.circleMarker(at, { ...style, interactive: false }));
  const catchment = (rings, style) => L.polygon(rings.map(unpack), { ...drawn, ...style });

  function pins(kind) {
    const numbered = data.sites[kind].length > MAX_PINS ? MAX_PINS / 2 : MAX_PINS;
    const isLeading = kind === "shortlist" || kind === "candidates";
    return data.sites[kind].map((site, row) => {
      const isMinor = !isLeading || row >= numbered;
      const size = isMinor ? 13 : 24;
      const className = `pin ${kind}${isMinor ? " minor" : ""}`;
      const icon = L.divIcon({ className, html: String(row + 1), iconSize: [size, size] });
      const options = { icon, title: `${site.id}: ${site.place}`, zIndexOffset: isMinor ? 0 : 2000 - 30 * row, keyboard: !isMinor };
      const marker = L.marker([site.lat, site.lon], options);
      return marker.on("click keypress", ({ originalEvent }) => {
        // Or the same Enter would press whatever the sheet puts the focus on.
        originalEvent.preventDefault();
        openSite(kind, row, marker.getElement());
      });
    });
  }

  function stores() {
    const radius = dotRadius(data.sites.stores?.length ?? data.own[year].length / 2);
    const style = { radius, color: "white", weight: radius / 4, fillColor: colour("ink"), fillOpacity: 1 };
    if (!data.sites.stores || year !== data.year) return dots(data.own[year], style);
    const markers = data.sites.stores.map((site, row) => {
      const fillColor = data.surprise.colours[site.surprise] ?? colour("muted");
      const own = data.grid ? {} : { fillColor, color: colour("muted"), weight: 0.7, radius: radius + 1 + 1.2 * Math.abs((site.surprise ?? 2) - 2) };
      return L.circleMarker([site.lat, site.lon], { ...style, ...own, bubblingMouseEvents: false })
        .bindTooltip(() => h("span", {}, `${site.id}: ${site.place}`))
        .on("click", () => openSite("stores", row, map.getContainer()));
    });
    markers.sort((a, b) => a.options.radius - b.options.radius);
    return [...dots(data.stores, style), ...markers];
  }

  const withCatchments = Object.values(data.sites).flat().filter((site) => site.catchments);
  const listed = all(".list").map((list) => list.dataset.kind);
  const pinned = Object.keys(data.sites).filter((kind) => kind !== "stores");
  const overlays = [
    ...pinned.map((kind) => ({
      name: kind,
      label: data.kinds[kind],
      on: kind === listed[0],
      swatch: h("i", { className: `pin minor ${kind}`, style: { width: "13px", height: "13px" } }),
      make: () => pins(kind),
    })),
    (data.sites.stores || data.own[year].length) && {
      name: "stores",
      label: data.kinds.stores,
      on: true,
      yearly: true,
      scales: true,
      swatch: h("i", { className: "swatch", style: { background: data.grid ? colour("ink") : "white" } }),
      make: stores,
    },
    data.rivals[year].length && {
      name: "rivals",
      label: "Competitors",
      yearly: true,
      scales: true,
      swatch: h("i", { className: "swatch", style: { background: colour("orange"), borderColor: "white" } }),
      make: () => dots(data.rivals[year], { radius: 0.8 * dotRadius(data.rivals[year].length / 2), color: "#6b4a00", weight: 0.4, fillColor: colour("orange"), fillOpacity: 1 }),
    },
    withCatchments.length && {
      name: "catchments",
      label: `Catchments, ${data.bands[0]}`,
      tint: colour("red"),
      make: () => withCatchments.map((site) => catchment(site.catchments[0], { color: colour("red"), weight: 0.8, fillOpacity: 0.04 })),
    },
    lines.zones.length && {
      name: "zones",
      label: "Zones",
      tint: colour("above"),
      make: () => [line("zones", { color: colour("above"), weight: 1 })],
    },
    (lines.mainRoads.length || lines.otherRoads.length) && {
      name: "roads",
      label: "Roads",
      on: !data.tiles,
      scales: true,
      tint: colour("muted"),
      make: () => [
        line("otherRoads", { color: colour("muted"), weight: roadWeight("otherRoads", 0.7), opacity: 0.35 }),
        line("mainRoads", { color: colour("muted"), weight: roadWeight("mainRoads", 1.1), opacity: 0.6 }),
      ],
    },
  ].filter(Boolean);

  function refresh(overlay) {
    overlay.layer?.remove();
    overlay.layer = overlay.box.checked ? L.layerGroup(overlay.make()).addTo(map) : null;
  }

  const switches = overlays.map((overlay) => {
    overlay.box = h("input", { type: "checkbox", name: overlay.name, checked: !!overlay.on, onchange: () => refresh(overlay) });
    const swatch = overlay.swatch ?? h("i", { className: "swatch line", style: { borderColor: overlay.tint } });
    return h("label", {}, overlay.box, swatch, overlay.label);
  });
  if (data.grid) {
    addSurfaces(map, (chosen) => {
      if (chosen === year) return;
      year = chosen;
      overlays.filter((overlay) => overlay.yearly).forEach(refresh);
    });
  } else {
    // The stores' own colours run from brown to purple here.
    document.body.style.setProperty("--candidates", colour("blue"));
    showLegend("Your stores' revenue against expectation", data.surprise);
  }
  byId("controls").append(h("div", { className: "overlays" }, switches));
  // The switches and the legend have taken their room by now.
  map.invalidateSize({ animate: false });
  start();
  overlays.forEach(refresh);
  map.on("zoomend", () => overlays.filter((overlay) => overlay.scales).forEach(refresh));

  const selection = L.layerGroup().addTo(map);
  return {
    select(site) {
      selection.clearLayers();
      if (!site) return;
      const at = [site.lat, site.lon];
      for (const rings of site.catchments ?? []) {
        catchment(rings, { color: colour("red"), weight: 1.5, fillOpacity: 0.05 }).addTo(selection);
      }
      L.circleMarker(at, { ...drawn, radius: 17, color: colour("ink"), weight: 2.5, fill: false }).addTo(selection);
      const widthM = data.grid?.cellM ?? 2 * Math.max(100, ...unpack(site.catchments?.[0][0] ?? []).map((to) => map.distance(at, to)));
      const pixels = widthM / metresPerPixel();
      if (pixels < 14) map.setView(at, map.getZoom() + Math.log2(28 / pixels));
      else map.panInside(at, { padding: [60, 60] });
    },
    showOnly(kind) {
      for (const overlay of overlays.filter(({ name }) => name !== "stores" && listed.includes(name))) {
        overlay.box.checked = overlay.name === kind;
        refresh(overlay);
      }
    },
  };
}

function showLegend(title, { colours, labels }) {
  const steps = labels.map((label, i) => h("li", {}, h("i", { style: { background: colours[i] } }), label));
  byId("legend").replaceChildren(h("b", {}, title), h("ol", {}, steps));
}

/** The coloured cells, the switches between them, and what a click on one says. */
function addSurfaces(map, onYear) {
  const layer = new CellLayer({ opacity: data.tiles ? 0.65 : 1, maxZoom: 19, zIndex: 1 });
  const select = h("select", { onchange: show });
  select.setAttribute("aria-label", "Year");
  let surface;

  function show() {
    const period = surface.periods[select.selectedIndex];
    layer.show(surface, period).addTo(map);
    const unit = surface.name === "score" ? "cells by rank" : surface.unit;
    showLegend(`${surface.title}, ${period.name} (${unit})`, surface);
    map.closePopup();
    onYear(period.name.slice(-4));
  }

  function choose(index) {
    surface = data.surfaces[index];
    const names = surface.periods.map((period) => period.name);
    const kept = names.includes(select.value) ? select.value : names.at(-1);
    select.replaceChildren(...names.map((name) => h("option", {}, name)));
    Object.assign(select, { value: kept, disabled: names.length < 2 });
    show();
  }

  function describe(at) {
    const cell = cellAt(at);
    if (cell < 0) return;
    const values = data.surfaces.flatMap(({ name, unit, labels, periods }) => {
      const period = periods.find((one) => one.name === select.value) ?? periods.find((one) => one.name.endsWith(select.value.slice(-4)));
      if (!period) return [];
      const [label, value] = [labels[period.classes[cell]], period.values?.[cell]];
      const text = value === undefined ? label : `${value} ${name === "score" ? `(${label})` : unit}`;
      return h("div", {}, `${capital(name)}, ${period.name}: ${text}`);
    });
    const zone = data.grid.zoneNames[data.grid.zone[cell]];
    map.openPopup(h("div", {}, h("b", {}, zone), values), at);
  }

  const tabs = data.surfaces.map(({ name }) => button(capital(name)));
  exclusive(tabs, choose);
  tabs[0].click();
  const group = h("div", { className: "tabs", role: "group", ariaLabel: "What the colours show" }, tabs);
  byId("controls").append(group, select);
  map.on("click", ({ latlng }) => describe(latlng));
  map.on("keypress", ({ originalEvent: { key, target } }) => {
    if (key === "Enter" && target === map.getContainer()) describe(map.getCenter());
  });
}

const capital = (text) => text[0].toUpperCase() + text.slice(1);
