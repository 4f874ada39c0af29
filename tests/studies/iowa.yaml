# Iowa's spirits retailers: wholesale purchases stand in for revenue. `chain` is model-labelled.
cities:
  iowa:
    title: Iowa liquor stores
    years: [2021]
    stores:
      file: ../../../shared/data/iowa/stores.csv
      where: {months_2021: 12}
      id: store
      revenue: sales_2021
      chain: chain
      credit: State of Iowa liquor sales
    competitors: # older stores that sold for only part of the year
      file: ../../../shared/data/iowa/stores.csv
      exclude: {months_2021: [0, 12], months_2020: 0}
      credit: State of Iowa liquor sales
    candidates: # the stores that opened during the year
      file: ../../../shared/data/iowa/stores.csv
      where: {months_2019: 0, months_2020: 0}
      exclude: {months_2021: [0, 12]}
      id: store
      credit: State of Iowa liquor sales
    roads:
      file: ../../../shared/data/iowa/roads.zip
      columns: {class: MTFCC}
      credit: US Census Bureau, TIGER 2015
    layers:
      population:
        file: ../../../shared/data/iowa/block_group_centres_2020.csv
        sum: population
        credit: US Census Bureau, 2020
      tracts:
        file: ../../../shared/data/iowa/tracts.zip
        join: {file: ../../../shared/data/iowa/tracts_acs.csv, id: GEOID}
        sum: [pop2010, totWrkE]
        mean:
          [median_income_acs2018, fraction_poverty_acs2018, fraction_high_school_edu_acs2018,
           pciE, retailP, vacantP, rentalP, lngTermP, unitDens, RUCA1]
        weight: pop2010
        credit: US Census Bureau (TIGER 2016, ACS) and USDA
      places:
        file: ../../../shared/data/iowa/places.csv
        where: {class: [Building, Church, Hospital, Park, School]}
        by: class
        credit: USGS GNIS
    revenue:
      catchment: {minutes: [2, 5, 10, 20]}
