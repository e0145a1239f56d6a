"""A slide with the outlines of the cores found on it."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from tmasurv.slides.reader import Slide

SIDE = 1800  # pixels along the slide
DPI = 100
CORE = {"edgecolor": "#009E73", "linestyle": "-"}
DOUBTFUL = {"edgecolor": "#D55E00", "linestyle": "--"}


def draw_detection(slide: Slide, cores: pd.DataFrame, name: str, synthetic: bool = False) -> Figure:
    """The axes are in level-0 pixels, so that a point for a correction can be read from them."""
    overview = slide.overview(mpp=max(slide.bounds[2:]) * slide.mpp / SIDE)
    left, top, width, height = slide.bounds
    inches = SIDE / DPI / max(width, height)
    figure = Figure((max(width * inches, 8) + 1, height * inches + 1.2), DPI, layout="constrained")
    axes = figure.subplots()
    axes.imshow(overview.pixels, extent=(left, left + width, top + height, top))
    axes.autoscale(False)
    for number, x, y, radius, doubtful in cores[["core", "x", "y", "radius", "doubtful"]].itertuples(index=False):
        axes.add_patch(Circle((x, y), radius, fill=False, linewidth=1.5, **(DOUBTFUL if doubtful else CORE)))
        axes.text(x - 0.75 * radius, y - 0.75 * radius, str(number), size=7, ha="right", va="bottom", in_layout=False)
    diameter = 2 * cores.radius.median() * slide.mpp
    title = f"{name}{' (synthetic data)' if synthetic else ''}\n{len(cores)} cores of about {diameter:.0f} µm"
    axes.set_title(f"{title}; {cores.doubtful.sum()} doubtful (dashed orange)", size=14, parse_math=False)
    axes.set(xlabel="x (level-0 pixels)", ylabel="y (level-0 pixels)")
    axes.ticklabel_format(style="plain", useOffset=False)
    return figure
