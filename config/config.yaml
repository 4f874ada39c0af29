# The demo: a synthetic city, generated on the first run. No figure in it is real.
cities:
  demo:
    title: Demo city (synthetic)
    generate: {seed: 1}
    years: [2022, 2024]
    boundary: {file: boundary.geojson}
    pois: {file: "pois_{year}.csv", categories: {column: category}}
    target: {category: cafe}
    roads: {file: roads.geojson, columns: {class: highway}}
    zones: {file: zones.geojson}
    layers:
      population: {file: "population_{year}.tif", kind: count}
      night_lights: {file: "night_lights_{year}.tif", kind: rate}
      house_price: {file: house_prices.csv, krige: price}
    stores:
      file: stores.csv
      id: store
      opened: opened
      closed: closed
      revenue: sales
      chain: format
      attributes: [floor_m2]
    candidates: {file: candidates.csv, id: site}
