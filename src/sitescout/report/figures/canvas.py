"""What all figures share: the style, and writing them as PNG and SVG."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from noto_cjk_sans_otc import FONT_PATH

from sitescout.report import theme, words
from sitescout.text import printable

WIDTH_IN, PNG_DPI, SVG_DPI = 5.6, 180, 150
MAX_LABEL = 38
SYNTHETIC = "SYNTHETIC DATA"
_STYLE: dict[Any, Any] = {
    "font.family": ["DejaVu Sans", "Noto Sans CJK SC"],
    "font.size": 8.5,
    # Users' names may hold dollar signs.
    "text.parse_math": False,
    "text.color": theme.INK,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.edgecolor": theme.GREY,
    "axes.labelcolor": theme.MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": f"cycler(color={theme.SERIES})",
    "grid.color": theme.RULE,
    "grid.linewidth": 0.5,
    "xtick.color": theme.GREY,
    "ytick.color": theme.GREY,
    "xtick.labelcolor": theme.INK,
    "ytick.labelcolor": theme.INK,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "svg.hashsalt": "sitescout",
}


@dataclass(frozen=True)
class Drawn:
    name: str
    section: str
    title: str
    caption: str
    figure: Figure


@contextmanager
def style() -> Iterator[None]:
    """Ours alone, whatever the user's matplotlibrc says."""
    fontManager.addfont(str(FONT_PATH))
    with mpl.rc_context():
        mpl.rcdefaults()
        mpl.rcParams.update(_STYLE)
        yield


def chart(height_in: float = 3.5, **labels: Any) -> tuple[Figure, Axes]:
    figure = Figure((WIDTH_IN, height_in), layout="constrained")
    return figure, figure.add_subplot(**labels)


def row_chart(names: Sequence[str], **labels: Any) -> tuple[Figure, Axes, np.ndarray]:
    """A chart with a row for each name, from the top down, and the rows' positions."""
    figure, axes = chart(1.5 + 0.18 * len(names), **labels)
    rows = np.arange(len(names))
    axes.set_yticks(rows, [tidy(name) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    return figure, axes, rows


def legend_below(figure: Figure, handles: Iterable[Any], columns: int = 3, **options: Any) -> None:
    figure.legend(handles=list(handles), loc="outside lower center", ncols=columns, **options)


def percent_scale(axis: Axis, whole: float = 1) -> None:
    """With no step of 2.5%, which whole percents would mislabel."""
    axis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value / whole:.3g}%"))


def log_scale(axes: Axes, which: str) -> None:
    """With plain numbers for ticks."""
    axes.set(**{f"{which}scale": "log"})
    axis, (low, high) = getattr(axes, f"{which}axis"), getattr(axes, f"get_{which}lim")()
    decades = abs(np.log10(high / low))
    steps = (1,) if decades > 2.5 else (1, 2, 5) if decades > 0.8 else (1, 1.5, 2, 3, 5, 7)
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: words.short(value)))


def tidy(name: str, most: int = MAX_LABEL) -> str:
    """Short enough for an axis, and free of the characters that would break an SVG."""
    text = printable(str(name))
    return text if len(text) <= most else f"{text[: most - 13]}…{text[-12:]}"


def save(drawn: Drawn, folder: Path, *, synthetic: bool) -> None:
    figure, height_in = drawn.figure, drawn.figure.get_figheight()
    top = 1 - 0.08 / height_in
    figure.text(0.012, top, drawn.title, va="top", fontsize=10.5)
    if synthetic:
        figure.text(0.988, top, SYNTHETIC, ha="right", va="top", color=theme.RED, fontsize=7)
    # Laid out once for both formats, which saves a third of the time.
    layout: Any = figure.get_layout_engine()
    figure.set_dpi(PNG_DPI)
    layout.set(rect=(0, 0, 1, 1 - 0.3 / height_in), w_pad=0.07)
    layout.execute(figure)
    figure.set_layout_engine(None)
    figure.savefig(folder / f"{drawn.name}.png", dpi=PNG_DPI, pil_kwargs={"compress_level": 2})
    title = drawn.title + f" ({SYNTHETIC})" * synthetic
    metadata = {"Date": None, "Title": title}
    figure.savefig(folder / f"{drawn.name}.svg", dpi=SVG_DPI, metadata=metadata)
