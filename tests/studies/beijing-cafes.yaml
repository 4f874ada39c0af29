# The work of the plain baseline script, plus zones and rings.
cities:
  beijing-cafes:
    title: Cafés in Beijing's six core districts
    years: [2018]
    boundary: {file: ../../../shared/data/beijing/districts.geojson}
    pois:
      # This file can't tell cafés from other catering, so all catering comes from the next.
      - file: ../../../shared/data/beijing/pois.csv.gz
        datum: gcj02
        categories: amap
        exclude: {category: 餐饮服务}
        credit: Amap
      - file: ../../../shared/data/beijing/restaurants.csv.gz
        datum: gcj02
        columns: {lon: lon, lat: lat}
        categories: {column: category, groups: {cafe: 咖啡厅, catering: "*"}}
        credit: Dianping, by way of Dong, Ratti and Zheng (PNAS 2019)
        date: about 2018
    target: {category: cafe}
    roads:
      file: ../../../shared/data/beijing/roads.parquet
      credit: © OpenStreetMap contributors
      licence: ODbL
    zones: {file: ../../../shared/data/beijing/business_areas.geojson, datum: bd09, credit: Lianjia}
    layers:
      house_price:
        file: ../../../shared/data/beijing/house_prices.csv
        datum: bd09
        krige: PRICE
        credit: Lianjia
        date: 2019
      population:
        file: ../../../shared/data/beijing/population.tif
        credit: Cheng, Wang, Zhu, Ge and Zhou (DynPop)
        date: 2015-07-13
    study:
      edge: clip
      centre: [116.3903, 39.9242]  # Jingshan Park
