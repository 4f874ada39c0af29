"""Overture's categories, in either schema, grouped as Amap groups its classes."""

import re
from collections.abc import Sequence

from sitescout.sources.osm_tags import GROUP_OF_KIND, usual_kind

# The old schema gives only the finest category, so its words decide. The first match wins.
_WORDS = {
    "cafe": "^cafe$ ^coffee_shop$ ^coffee_roastery$ ^espresso_bar$",
    "daily_life": "internet_cafe salon barber spas? beauty(?!_suppl) massage tattoo laundromat "
    "laundry dry_cleaning cleaning post_office shipping courier storage printing alterations "
    "funeral cemeteries photography photographer travel_(agents?|services?) real_estate lawyer law "
    "legal notary day_care plumbing electrician pest_control groomer lifestyle_services "
    "home_services? (phone|computer|appliance|shoe|bike)_repair",
    "motorcycle": "motorcycle motorsports",
    "car": "auto automotive car tire gas_station ev_charging truck_(dealer|repair) towing "
    "vehicle_(service|dealer) fueling",
    "catering": "restaurant bar pub bakery diner steakhouse cafeteria bistro brewery winery pizza "
    "desserts? donuts? ice_cream sandwich bagel bubble_tea tea_room food_(truck|stand|court) "
    "caterer delicatessen yoghurt beer_garden lounge eat_and_drink food_and_drink eatery ^food$",
    "medical": "hospital clinic doctor dentist dentistry pharmacy drugstore medical health_care "
    "health_and_medical therapy chiropractor optometrist veterinarian surgeon pediatrician",
    "shopping": "store stores shop shopping supermarket market retail boutique florist grocery "
    "superstore bookstore goods supplies electronics fashion dispensary gardening accessories",
    "accommodation": "hotel motel hostel resort accommodation lodging lodge inn campground cabin "
    "cottage rv_park bed_and_breakfast holiday_rental",
    "finance": "banks? credit_union atms? insurance financial accountant mortgage tax loans",
    "education_culture": "school preschool college university education library museum gallery "
    "tutoring",
    "sports_leisure": "gym fitness sports? stadium golf yoga pool cinema theat(er|re) bowling "
    "casino club recreation entertainment playground active_life venue amusement",
    "attractions": "park beach landmark monument church cathedral mosque temple synagogue zoo "
    "religious attractions? historic garden geographic",
    "government": "government police fire_department courthouse embassy town_hall community "
    "non_profits? organization",
    "transport": "station airport parking transportation taxi ferry transit",
    "commercial_residence": "apartments? condominium housing",
    "companies": "services? agency agencies company business consultant contractor manufacturer "
    "manufacturing office development designer supplier wholesaler planning engineering",
}
_PATTERNS = {
    group: re.compile(rf"(?:^|_)(?:{'|'.join(words.split())})(?:_|$)")
    for group, words in _WORDS.items()
}


def classify(path: Sequence[str]) -> tuple[str, str, set[str]]:
    """The feature, the kind and all that it answers to, from categories listed finest first."""
    # Internet cafés are filed under `cafe`, but are not what the word means to a retailer.
    names = {name for name in path if not (name == "cafe" and path[0] == "internet_cafe")}
    for name in path:
        group = GROUP_OF_KIND.get(usual_kind(name))
        group = group or next((g for g, words in _PATTERNS.items() if words.search(name)), None)
        if group:
            return group, path[0], names
    return "", path[0] if path else "", names
