// The grid's cells, drawn pixel by pixel. mapdata.py explains the cubics.

const MERCATOR = L.CRS.EPSG3857;
const cellOfPixel = data.grid && new Int32Array(data.grid.columns * data.grid.rows).fill(-1);
data.grid?.pixelSteps.reduce((pixel, step, cell) => {
  cellOfPixel[pixel + step] = cell;
  return pixel + step;
}, 0);

/** For a line of the map at `y` Mercator metres, a function from x to its cell, or -1. */
function cellsAlong(y) {
  const { centre, span, column, row, columns, rows } = data.grid;
  const v = (y - centre[1]) / span[1];
  const inV = (c) => [0, 4, 8, 12].map((i) => c[i] + v * (c[i + 1] + v * (c[i + 2] + v * c[i + 3])));
  const [a0, a1, a2, a3] = inV(column);
  const [b0, b1, b2, b3] = inV(row);
  return (x) => {
    const u = (x - centre[0]) / span[0];
    // Far away, a cubic may bend back into the lattice.
    if (Math.abs(u) > 0.7 || Math.abs(v) > 0.7) return -1;
    const i = Math.floor(a0 + u * (a1 + u * (a2 + u * a3)));
    const j = Math.floor(b0 + u * (b1 + u * (b2 + u * b3)));
    return i < 0 || j < 0 || i >= columns || j >= rows ? -1 : cellOfPixel[j * columns + i];
  };
}

function cellAt(latLng) {
  const { x, y } = MERCATOR.project(L.latLng(latLng));
  return cellsAlong(y)(x);
}

/** Fills a canvas whose top left is `corner`, at `step` Mercator metres a pixel. */
function paintCells(canvas, corner, step, surface, period) {
  const image = new ImageData(canvas.width, canvas.height);
  const pixels = new Uint32Array(image.data.buffer);
  const bytes = surface.colours.flatMap((hex) => [1, 3, 5].map((i) => parseInt(hex.slice(i, i + 2), 16)).concat(255));
  const palette = new Uint32Array(Uint8Array.from(bytes).buffer);
  for (let j = 0; j < image.height; j++) {
    const cellOf = cellsAlong(corner.y - (j + 0.5) * step);
    for (let i = 0, width = image.width; i < width; i++) {
      const cell = cellOf(corner.x + (i + 0.5) * step);
      if (cell >= 0) pixels[j * width + i] = palette[period.classes.charCodeAt(cell) - 48];
    }
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
}

const CellLayer = L.GridLayer.extend({
  show(surface, period) {
    Object.assign(this, { surface, period });
    return this.redraw();
  },
  createTile({ x, y, z }) {
    const canvas = h("canvas", { width: 256, height: 256 });
    const world = 2 * Math.PI * MERCATOR.projection.R;
    const size = world / 2 ** z;
    const corner = { x: x * size - world / 2, y: world / 2 - y * size };
    paintCells(canvas, corner, size / 256, this.surface, this.period);
    return canvas;
  },
});
