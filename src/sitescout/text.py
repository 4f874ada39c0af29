"""Users' text, made safe to show."""


def printable(text: str) -> str:
    """Control characters as spaces, so that a name can't steer a terminal or break a figure."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
