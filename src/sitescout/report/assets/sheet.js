// A site's sheet: on screen in a drawer, and on paper as a page of its own.

function makeSheet(kind, row, openSite, actions = []) {
  const site = data.sites[kind][row];
  const part = (title, ...content) => h("section", {}, h("h3", {}, title), content);
  const pairs = (items) => h("dl", {}, items.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
  const stores = (items) =>
    pairs(items.map(({ id, name, amount }) => {
      const index = rowOf("stores", id);
      return [index < 0 ? name : button(name, () => openSite("stores", index), "link"), amount];
    }));
  const place = kind === "stores" ? "" : `, ${row + 1} of ${data.sites[kind].length}`;
  const about = `${data.kinds[kind]}${place} · ${data.title} `;
  const verdicts = all(".verdicts .verdict").filter((verdict) =>
    verdict.dataset.about === "Revenue" ? site.revenue : site.isScored,
  );
  return h("article", { className: "sheet" },
    h("header", {},
      h("div", {},
        h("h2", { tabIndex: -1 }, `${site.id}: ${site.place}`),
        h("p", { className: "quiet" }, about, data.synthetic && h("strong", { className: "synthetic" }, "Synthetic data")),
      ),
      actions,
    ),
    site.warnings.length > 0 && h("div", { className: "verdict weak" }, site.warnings.map((text) => h("p", {}, `${text}.`))),
    h("div", { className: "parts" },
      site.reasons.length > 0 && part("Why it scores as it does", h("ul", {}, site.reasons.map((text) => h("li", {}, text)))),
      site.revenue && part("Expected sales a year", revenueOf(site.revenue), pairs(site.revenue.facts)),
      locator(site),
      part("The site", pairs(site.facts)),
      site.shap?.length > 1 && part("What makes up the estimate (SHAP)", waterfall(site)),
      site.transfers.length > 0 && part("Sales taken from your stores", stores(site.transfers)),
      site.similar.length > 0 && part("Your most similar stores, and their sales", stores(site.similar)),
      site.rivals.length > 0 && part("Nearest competitors", rivalsOf(site.rivals, pairs)),
      verdicts.length > 0 && part("How far to trust this", verdicts.map((verdict) => verdict.cloneNode(true))),
    ),
  );
}

function rivalsOf(rivals, pairs) {
  if (rivals.some(([name]) => name)) return pairs(rivals.map(([name, distance]) => [name || "unnamed", distance]));
  return h("p", {}, `At ${rivals.map(([, distance]) => distance).join(", ")}.`);
}

const percent = (share) => `${100 * share}%`;

function revenueOf({ expected, interval, note, marks }) {
  const top = 1.08 * Math.max(...Object.values(marks));
  const mark = (name) => name in marks && h("i", { className: name, style: { left: percent(marks[name] / top) } });
  const band = h("i", { style: { left: percent(marks.low / top), width: percent((marks.high - marks.low) / top) } });
  return [
    h("p", { className: "expected" }, h("b", {}, expected), " ", interval),
    h("div", { className: "range", ariaHidden: "true" }, band, mark("predicted"), mark("revenue")),
    note && h("p", {}, note),
  ];
}

/** Each term's bar starts where the one before it ended. */
function waterfall({ shap, revenue }) {
  let total = 0;
  const spans = shap.map(([, , amount]) => [total, (total += amount)]);
  spans[0][0] = spans[0][1];
  const [low, high] = [Math.min(...spans.flat()), Math.max(...spans.flat())];
  const bar = ([from, to], background) => {
    const [left, width] = [Math.min(from, to) - low, Math.abs(to - from)].map((part) => percent(part / (high - low)));
    return h("span", { className: "track" }, h("i", { style: { left, width, background } }));
  };
  const rows = shap.map(([label, value, amount, text], i) => [
    h("span", {}, label, " ", value && h("span", { className: "quiet" }, `=\u00a0${value}`)),
    bar(spans[i], colour(i === 0 ? "ink" : amount > 0 ? "above" : "below")),
    h("span", {}, text),
  ]);
  const sum = [h("b", {}, "Expected"), bar([total, total], colour("ink")), h("b", {}, revenue.expected)];
  return h("div", { className: "terms" }, rows, sum);
}

/** The site's surroundings, as a picture that prints. */
function locator(site) {
  const [width, height] = [900, 560];
  const canvas = h("canvas", { width, height, role: "img", ariaLabel: "Map of the site's surroundings" });
  const context = canvas.getContext("2d");
  const project = ([lat, lon]) => MERCATOR.project(L.latLng(lat, lon));
  const centre = project([site.lat, site.lon]);
  const stretch = 1 / Math.cos((site.lat * Math.PI) / 180);
  const bands = (site.catchments ?? []).map((rings) => rings.map(unpack));
  const reach = (bands[0] ?? []).flat().map((at) => 1.25 * project(at).distanceTo(centre));
  const step = (2 * Math.max(...reach, stretch * (data.grid ? 2.5 * data.grid.cellM : 300))) / height;
  const corner = { x: centre.x - (step * width) / 2, y: centre.y + (step * height) / 2 };
  const pixel = (at) => {
    const { x, y } = project(at);
    return [(x - corner.x) / step, (corner.y - y) / step];
  };
  const view = L.latLngBounds([corner, { x: corner.x + step * width, y: corner.y - step * height }].map((p) => MERCATOR.unproject(L.point(p))));
  const [south, north, west, east] = [view.getSouth(), view.getNorth(), view.getWest(), view.getEast()];
  // A line is out of sight if all its points are beyond the same edge.
  const sides = ([lat, lon]) => (lat < south) | ((lat > north) << 1) | ((lon < west) << 2) | ((lon > east) << 3);

  function stroke(paths, strokeStyle, lineWidth) {
    context.beginPath();
    for (const path of paths.filter((one) => !one.reduce((beyond, at) => beyond & sides(at), 15))) {
      path.forEach((at, i) => context[i ? "lineTo" : "moveTo"](...pixel(at)));
    }
    Object.assign(context, { strokeStyle, lineWidth, lineJoin: "round" }).stroke();
  }

  function dots(points, fillStyle, radius) {
    Object.assign(context, { fillStyle, strokeStyle: "white", lineWidth: radius / 4 });
    for (const at of points.filter((one) => !sides(one))) {
      context.beginPath();
      context.arc(...pixel(at), radius, 0, 2 * Math.PI);
      context.fill();
      context.stroke();
    }
  }

  if (data.grid) {
    paintCells(canvas, corner, step, data.surfaces[0], data.surfaces[0].periods.at(-1));
    context.fillStyle = "#fff8";
    context.fillRect(0, 0, width, height);
  }
  stroke(lines.otherRoads, "#5b687566", 1.2);
  stroke(lines.mainRoads, colour("muted"), 2.2);
  stroke(bands.flat(), colour("red"), 2.2);
  const rivals = unpack(data.rivals[data.year]);
  const own = data.sites.stores?.map(({ lat, lon }) => [lat, lon]).concat(unpack(data.stores)) ?? unpack(data.own[data.year]);
  dots(rivals, colour("orange"), 5);
  dots(own, colour("ink"), 8);
  dots([[site.lat, site.lon]], colour("red"), 14);

  const metres = Number(((step * width) / stretch / 6).toPrecision(1));
  const length = (metres * stretch) / step;
  context.fillStyle = "#fffd";
  context.fillRect(0, height - 44, length + 125, 44);
  Object.assign(context, { fillStyle: colour("ink"), font: "22px sans-serif" });
  context.fillRect(14, height - 24, length, 5);
  context.fillText(metres < 1000 ? `${metres} m` : `${metres / 1000} km`, length + 24, height - 14);

  const key = [
    bands.length > 0 && `Red lines: catchments of ${data.bands.join(", ")}.`,
    own.length > 0 && "Black: your stores.",
    rivals.length > 0 && "Orange: competitors.",
    data.grid && "Darker cells score higher.",
    document.querySelector(".credits").textContent,
  ];
  return h("figure", {}, canvas, h("figcaption", {}, key.filter(Boolean).join(" ")));
}
