"""OpenStreetMap's tags, grouped as Amap groups its classes. Light enough to import anywhere."""

import difflib
import re
from collections.abc import Mapping

from sitescout.errors import InputError

# In order of precedence: a café in a museum's building is a café.
_PLACE_KEYS = ("amenity", "shop", "healthcare", "tourism", "leisure", "office", "craft", "historic")
# Most objects with these keys are no place, so only the values that are get read.
BROAD_KEYS = ("railway", "public_transport", "aeroway", "highway", "building")
POI_KEYS = (*_PLACE_KEYS, *BROAD_KEYS)

_GROUPS = {
    "cafe": {"amenity": "cafe"},
    "catering": {
        "amenity": "restaurant fast_food bar pub biergarten food_court ice_cream canteen",
        "shop": "bakery pastry",
    },
    "car": {
        "amenity": "fuel car_wash car_rental car_sharing charging_station vehicle_inspection",
        "shop": "car car_repair car_parts tyres truck caravan",
    },
    "motorcycle": {"shop": "motorcycle motorcycle_repair scooter", "amenity": "motorcycle_rental"},
    "shopping": {
        "amenity": "marketplace",
        "shop": "* supermarket convenience mall department_store clothes shoes alcohol beverages "
        "books butcher greengrocer deli seafood cheese wine coffee tea confectionery chocolate "
        "electronics mobile_phone computer furniture hardware doityourself garden_centre florist "
        "gift jewelry toys sports outdoor bicycle pet kiosk newsagent stationery tobacco "
        "variety_store cosmetics perfumery chemist optician second_hand charity health_food",
    },
    "daily_life": {
        "amenity": "post_office parcel_locker internet_cafe public_bath childcare",
        "shop": "hairdresser beauty massage tattoo laundry dry_cleaning travel_agency copyshop "
        "funeral_directors tailor ticket lottery photo storage_rental",
        "craft": "*",
        "office": "estate_agent employment_agency lawyer notary",
    },
    "sports_leisure": {
        "amenity": "cinema theatre nightclub casino gambling events_venue dojo",
        "leisure": "fitness_centre sports_centre sports_hall stadium pitch golf_course playground "
        "water_park bowling_alley ice_rink dance amusement_arcade escape_game sauna marina",
        "tourism": "theme_park",
    },
    "medical": {
        "amenity": "hospital clinic doctors dentist pharmacy veterinary nursing_home",
        "healthcare": "*",
    },
    "accommodation": {"tourism": "hotel hostel motel guest_house apartment chalet camp_site"},
    "attractions": {
        "amenity": "place_of_worship monastery",
        "tourism": "attraction viewpoint zoo aquarium",
        "leisure": "park nature_reserve",
        "historic": "monument castle ruins archaeological_site fort",
    },
    "commercial_residence": {"building": "apartments office commercial dormitory"},
    "government": {
        "amenity": "townhall courthouse police fire_station embassy prison community_centre "
        "social_facility social_centre",
        "office": "government diplomatic ngo association political_party charity",
    },
    "education_culture": {
        "amenity": "school kindergarten college university library arts_centre language_school "
        "music_school driving_school research_institute conference_centre",
        "tourism": "museum gallery",
        "office": "educational_institution research",
    },
    "transport": {
        "amenity": "parking bus_station ferry_terminal taxi bicycle_rental",
        "railway": "station halt tram_stop subway_entrance",
        "public_transport": "station",
        "aeroway": "aerodrome terminal",
        "highway": "bus_stop",
    },
    "finance": {
        "amenity": "bank atm bureau_de_change money_transfer",
        "office": "insurance financial financial_advisor accountant tax_advisor",
    },
    "companies": {"office": "*", "amenity": "coworking_space"},
    "road_facilities": {"highway": "services rest_area"},
    "public_facilities": {"amenity": "toilets telephone shelter drinking_water post_box"},
}
GROUP_OF = {
    (key, value): group
    for group, tags in _GROUPS.items()
    for key, values in tags.items()
    for value in values.split()
}
GROUP_OF_KIND = {value: group for (_, value), group in reversed(GROUP_OF.items()) if value != "*"}
_NO_PLACE = ("no", "vacant", "disused", "closed", "none")
# Everyday words, and other schemes' names, for OpenStreetMap's kinds.
_SYNONYMS = {
    "cafe": "café coffee_shop coffee_house coffeehouse 咖啡厅 咖啡店 咖啡馆",
    "convenience": "convenience_store 便利店",
    "supermarket": "grocery grocery_store 超市",
    "pharmacy": "drugstore drug_store 药店",
    "fast_food": "fast_food_restaurant",
    "fitness_centre": "gym fitness_center",
    "clothes": "clothing_store",
    "books": "bookstore bookshop",
    "alcohol": "liquor_store",
    "fuel": "gas_station petrol_station",
    "mall": "shopping_center shopping_mall",
    "hairdresser": "hair_salon",
}
KIND_OF_WORD = {word: kind for kind, words in _SYNONYMS.items() for word in words.split()}


def usual_kind(word: str) -> str:
    """One spelling for a kind of place: "Coffee shop" is `cafe`."""
    word = "_".join(word.casefold().split())
    return KIND_OF_WORD.get(word, word)


def group_of(key: str, value: str) -> str | None:
    if not value or value in _NO_PLACE:
        return None
    return GROUP_OF.get((key, value)) or GROUP_OF.get((key, "*"))


def main_tag(tags: Mapping[str, str]) -> tuple[str, str] | None:
    """The tag that says what a place is; none for benches, bins and the like."""
    for key in filter(tags.get, POI_KEYS):
        for value in tags[key].split(";"):
            if group_of(key, value.strip()):
                return key, value.strip()
    return None


def selector_for(typed: str) -> str:
    """What to write as a target's `category`, for a kind of store or a tag as a user types it."""
    key, _, value = (part.strip() for part in typed.partition("="))
    if key and value:
        return f"{key.lower()}={value}"
    known = sorted({*GROUP_OF_KIND, *_GROUPS})
    word = "_".join(typed.replace("-", " ").casefold().split())
    if word == "coffee":  # OpenStreetMap's shop=coffee sells beans
        return "cafe"
    for singular in (word, word.removesuffix("s"), re.sub("ies$", "y", word)):
        goods = re.sub("_(shop|store)$", "", singular)
        for kind in map(usual_kind, (singular, goods, f"{goods}s")):
            if kind in known:
                return kind
    near = difflib.get_close_matches(word, [*known, *KIND_OF_WORD], n=3)
    kinds = list(dict.fromkeys(map(usual_kind, near))) or ["cafe", "supermarket", "pharmacy"]
    raise InputError(
        f"'{typed:.60}' is no known kind of store; try {' or '.join(kinds)}, or an OpenStreetMap "
        "tag such as shop=bakery"
    )
