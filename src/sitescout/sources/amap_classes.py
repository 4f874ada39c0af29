"""Amap's classes, from their codes or their Chinese or English names."""

import re

from sitescout.sources.headers import plain

# Code: the feature, then the class's Chinese and English names.
_FIRST_LEVEL = {
    "01": ("car", "汽车服务", "Auto Service"),
    "02": ("car", "汽车销售", "Auto Dealers"),
    "03": ("car", "汽车维修", "Auto Repair"),
    "04": ("motorcycle", "摩托车服务", "Motorcycle Service"),
    "05": ("catering", "餐饮服务", "Food & Beverages"),
    "06": ("shopping", "购物服务", "Shopping"),
    "07": ("daily_life", "生活服务", "Daily Life Service"),
    "08": ("sports_leisure", "体育休闲服务", "Sports & Recreation"),
    "09": ("medical", "医疗保健服务", "Medical Service"),
    "10": ("accommodation", "住宿服务", "Accommodation Service"),
    "11": ("attractions", "风景名胜", "Tourist Attraction"),
    "12": ("commercial_residence", "商务住宅", "Commercial House"),
    "13": ("government", "政府机构及社会团体", "Governmental Organization & Social Group"),
    "14": ("education_culture", "科教文化服务", "Science/Culture & Education Service"),
    "15": ("transport", "交通设施服务", "Transportation Service"),
    "16": ("finance", "金融保险服务", "Finance & Insurance Service"),
    "17": ("companies", "公司企业", "Enterprises"),
    "18": ("road_facilities", "道路附属设施", "Road Furniture"),
    "19": ("place_names", "地名地址信息", "Place Name & Address"),
    "20": ("public_facilities", "公共设施", "Public Facility"),
    "22": ("events", "事件活动", "Incidents and Events"),
    "97": ("indoor_facilities", "室内设施", "Indoor facilities"),
    "99": ("entrances", "通行设施", "Pass Facilities"),
}
# The finer classes that are common targets, under the kind that OpenStreetMap gives them.
_KINDS = {
    "0101": ("fuel", "加油站", "Filling Station"),
    "0501": ("restaurant", "中餐厅", "Chinese Food Restaurant"),
    "0502": ("restaurant", "外国餐厅", "Foreign Food Restaurant"),
    "0503": ("fast_food", "快餐厅", "Fast Food Restaurant"),
    "0505": ("cafe", "咖啡厅", "Coffee House"),
    "050501": ("starbucks", "星巴克咖啡", "Starbucks Coffee"),
    "050502": ("ubc_coffee", "上岛咖啡", "UBC Coffee"),
    "050503": ("pacific_coffee", "Pacific Coffee Company"),
    "050504": ("paris_cafe", "巴黎咖啡店", "Paris Cafe"),
    "0506": ("tea_house", "茶艺馆", "Tea House"),
    "0507": ("ice_cream", "冷饮店", "Icecream Shop"),
    "0508": ("bakery", "糕饼店", "Bakery"),
    "0509": ("dessert", "甜品店", "Dessert House"),
    "0601": ("mall", "商场", "Shopping Plaza"),
    "0602": ("convenience", "便民商店/便利店", "Convenience Store"),
    "0604": ("supermarket", "超级市场", "Supermarket"),
    "0611": ("clothes", "服装鞋帽皮具店", "Clothing Store"),
    "0903": ("clinic", "诊所", "Clinic"),
    "0906": ("pharmacy", "医药保健销售店", "Pharmacy"),
    "1001": ("hotel", "宾馆酒店", "Hotel"),
    "1601": ("bank", "银行", "Bank"),
}
_NAMES = _FIRST_LEVEL | _KINDS
_CODE_OF = {plain(name): code for code, names in _NAMES.items() for name in names[1:]}
_CODE_OF[plain("Culture & Education")] = "14"
CAFES, PLACE_NAMES = "0505", "19"


def class_code(text: str) -> str | None:
    """The code of one class, as fine as can be told, without the zeros that pad a parent's."""
    if digits := re.fullmatch(r"(\d{1,6})(?:\.0)?", text):
        code = digits[1].zfill(len(digits[1]) + len(digits[1]) % 2)
        return re.sub(r"(?<=\d\d)(00)+$", "", code) if code[:2] in _FIRST_LEVEL else None
    found = None
    for name in re.split("[;；]", text):
        code = _CODE_OF.get(plain(name))
        if code and code.startswith(found or ""):
            found = code
    return found


def classify(text: str) -> tuple[str | None, str, set[str]]:
    """The feature (empty if unknown, None for a place name), the kind, and all its names."""
    classes = [part.strip() for part in text.split("|")]
    known = [(code, part) for part in classes if (code := class_code(part))]
    names = {name.strip() for part in classes for name in re.split("[;；]", part)}
    for code, _ in known:
        for parent in {code[:2], code[:4], code}:
            names.update([parent, parent.ljust(6, "0"), *_NAMES.get(parent, ())])
    if not known:
        return "", text, names
    # A café that is listed as something else too must be in no feature.
    code, part = min(known, key=lambda one: (one[0][:4] != CAFES, one[0][:2] == PLACE_NAMES))
    kind = code.ljust(6, "0") if part[0].isdigit() else re.split("[;；]", part)[-1].strip()
    if code[:4] == CAFES:
        return "cafe", kind, names
    return None if code[:2] == PLACE_NAMES else _FIRST_LEVEL[code[:2]][0], kind, names
