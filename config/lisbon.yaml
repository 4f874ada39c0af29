# Cafés in Lisbon, from open data alone: no key and no file. For another city, change `place`.
cities:
  lisbon:
    title: Cafés in Lisbon
    years: [2022, 2025]
    boundary: {place: "Lisbon, Portugal"}
    pois: {source: osm}
    target: {category: cafe}
    roads: {source: osm}
    layers:
      population: {source: ghsl}
      night_lights: {source: viirs}
    study: {cell_m: 250}
fetch:
  snapshots: ../snapshots
