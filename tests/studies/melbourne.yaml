# A business census. The groups follow the divisions of the ANZSIC industry codes.
cities:
  melbourne:
    title: Cafés and restaurants in the City of Melbourne
    years: [2018, 2021]
    boundary: {file: ../../../shared/data/melbourne/boundary.shp}
    pois:
      - file: ../../../shared/data/melbourne/businesses_2018.csv
        years: 2018
        columns: {lon: x coordinate, lat: y coordinate, name: Trading name}
        categories:
          column: Industry (ANZSIC4) code
          groups: &industries
            vacant: 0
            cafe: 4511
            takeaway: [4512, 4513]
            bars: [4520, 4530]
            accommodation: "44??"
            food_retail: "41??"
            retail: ["39??", "40??", "42??", "43??"]
            manufacturing: ["1???", "20??", "21??", "22??", "23??", "24??", "25??"]
            utilities_and_building: ["26??", "27??", "28??", "29??", "30??", "31??", "32??"]
            wholesale: ["33??", "34??", "35??", "36??", "37??", "38??"]
            transport: ["46??", "47??", "48??", "49??", "50??", "51??", "52??", "53??"]
            media: ["54??", "55??", "56??", "57??", "58??", "59??", "60??"]
            finance: ["62??", "63??", "64??"]
            property: ["66??", "67??"]
            professional: ["69??", "70??"]
            business_support: ["72??", "73??"]
            government: ["75??", "76??", "77??"]
            education: ["80??", "81??", "82??"]
            medical: ["84??", "85??", "86??", "87??"]
            leisure: ["89??", "90??", "91??", "92??"]
            personal_services: ["94??", "95??", "96??"]
        credit: City of Melbourne, Census of Land Use and Employment
        licence: CC BY 4.0
      - file: ../../../shared/data/melbourne/businesses_2021.csv
        years: 2021
        encoding: cp1252
        columns: {lon: Longitude, lat: Latitude, name: Trading_name}
        categories: {column: Industry_ANZSIC4_code, groups: *industries}
        credit: City of Melbourne, Census of Land Use and Employment
        licence: CC BY 4.0
    target: {category: 4511}
    roads:
      file: ../../../shared/data/melbourne/roads.geojson
      columns: {class: RMA_DESC}
      main: [FREEWAY, ARTERIAL HIGHWAY, ARTERIAL OTHER]
      credit: State of Victoria, traffic volume data
    zones:
      file: ../../../shared/data/melbourne/small_areas.geojson
      columns: {name: featurenam}
      credit: City of Melbourne
      licence: CC BY 4.0
    study: {cell_m: 100}
