// The page's scripts are joined into one module, in the order that page.py lists them.

/** An element. Strings among the children become text, never markup. */
function h(tag, properties = {}, ...children) {
  const { style = {}, ...rest } = properties;
  const element = Object.assign(document.createElement(tag), rest);
  Object.assign(element.style, style);
  element.append(...children.flat(2).filter(Boolean));
  return element;
}

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const button = (text, onclick, className = "") => h("button", { type: "button", onclick, className }, text);

/** Makes a row of buttons exclusive, and calls back with the position of the one pressed. */
function exclusive(buttons, onChange) {
  buttons.forEach((pressed, index) => {
    pressed.addEventListener("click", () => {
      for (const other of buttons) other.setAttribute("aria-pressed", other === pressed);
      onChange(index);
    });
  });
}

const data = await (() => {
  const bytes = Uint8Array.from(atob(byId("packed").textContent), (c) => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
})();

const rowOf = (kind, id) => data.sites[kind].findIndex((site) => site.id === id);

/** [lat, lon, Δlat, Δlon, ...] in whole numbers, as [lat, lon] pairs in degrees. */
function unpack(steps) {
  const points = [];
  for (let i = 0, lat = 0, lon = 0; i < steps.length; i += 2) {
    lat += steps[i];
    lon += steps[i + 1];
    points.push([lat / data.perDegree, lon / data.perDegree]);
  }
  return points;
}

const lines = Object.fromEntries(
  ["boundary", "mainRoads", "otherRoads", "zones"].map((name) => [name, (data[name] ?? []).map(unpack)]),
);
