# Points and roads from one OpenStreetMap extract.
cities:
  las-palmas:
    title: Cafés in Las Palmas de Gran Canaria
    years: [2023]
    boundary:
      file: ../../../shared/data/las-palmas/boundary.geojson
      credit: Centro Nacional de Información Geográfica
    pois: {file: ../../../shared/data/las-palmas/las-palmas-2023.osm.pbf, categories: osm}
    target: {category: cafe}
    roads: {file: ../../../shared/data/las-palmas/las-palmas-2023.osm.pbf}
