"""Rules of the revenue stage."""


def revenue_files(city):
    return []
