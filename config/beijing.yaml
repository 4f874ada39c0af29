# The paper's study of cafés in Beijing's six core districts. Its 23 features are 20 categories of
# Amap's places, population, night lights and house prices. The files under data/beijing are yours
# to supply: docs/data-sources.md says what each holds.
#
# Amap needs a Web Service key in AMAP_KEY. Its terms are reported to forbid storing its results,
# or training on them, without written permission. `source: osm` is open data and needs no key.
cities:
  beijing:
    title: Cafés in Beijing's six core districts
    years: [2020, 2022, 2027]
    # Dongcheng, Xicheng, Chaoyang, Fengtai, Shijingshan and Haidian.
    boundary: {source: amap, adcodes: [110101, 110102, 110105, 110106, 110107, 110108]}
    pois:
      # Amap has no history, so a past year needs an archive, or a snapshot made in that year.
      - file: ../data/beijing/amap_{year}.csv
        years: [2020, 2022]
        datum: gcj02
        categories: amap
        credit: © AutoNavi (Amap)
      # Add the current year here and to `years` above.
      - {source: amap, years: [2027]}
    target: {category: cafe}
    roads: {source: osm}
    # Lianjia's zones and prices are in BD-09; change `datum` for files from elsewhere.
    # Without `zones`, spatial blocks serve as zones.
    zones: {file: ../data/beijing/zones.geojson, datum: bd09}
    layers:
      # Without `file`, GHS-POP is fetched in its place.
      population: {source: landscan, file: "../data/beijing/landscan-global-{year}.tif"}
      night_lights: {source: viirs, month: 9}
      house_price: {file: ../data/beijing/house_prices.csv, datum: bd09, krige: price}
    study:
      centre: [116.3903, 39.9242]  # Jingshan Park
fetch:
  snapshots: ../snapshots
  # An individual's free allowance. This city takes several months of it, and each run carries on
  # where the last stopped. Requests beyond the allowance cost money.
  amap_requests_per_month: 5000
