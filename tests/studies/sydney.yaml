# Two extracts of about 3 km²: too small to judge, and the change between them is mostly mapping.
cities:
  sydney:
    title: Cafés in central Sydney
    years: [2020, 2023]
    boundary: {bbox: [151.2004, -33.8705, 151.2176, -33.8543]}
    pois: {file: "../../../shared/data/sydney/sydney-{year}.osm.pbf", categories: osm}
    target: {category: cafe}
    roads: {file: "../../../shared/data/sydney/sydney-{year}.osm.pbf"}
    study: {cell_m: 100}
