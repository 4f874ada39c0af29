"""The colours of the page and the figures. All stay apart under colour blindness."""

INK, MUTED, RULE, PAPER = "#1c2733", "#5b6875", "#d5dbe1", "#f3f4f2"
# Okabe and Ito's palette.
BLUE, ORANGE, GREEN, RED, PINK, SKY = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#c44e00",
    "#cc79a7",
    "#56b4e9",
)
GREY = "#a7b0b9"
SERIES = (BLUE, ORANGE, GREEN, RED, PINK, SKY, INK)
# Lightness alone orders these, so they also survive a monochrome printer.
RISING = ("#fbfbee", "#ebf4cd", "#c2e5bc", "#7fcdbb", "#3fa9c0", "#2673b0", "#22378b")
TWO_SIDED = ("#a85206", "#eb9f3d", "#fbddb0", "#f9f9f7", "#d5d5e9", "#9a8fc1", "#542c8a")
SURPRISE = tuple(TWO_SIDED[step] for step in (0, 1, 3, 5, 6))
SIGNS = TWO_SIDED[-1], TWO_SIDED[1]
"""Above and below zero."""
