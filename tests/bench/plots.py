"""The benchmark's sweeps, as SVG files."""

from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from targets import Series, quartiles

# A file's name; the label of its x axis; the case and title of each panel.
FIGURES = [
    ("stride", "rows for each entry into Java", {"stride": "a + b, in cache"}),
    (
        "columns",
        "DOUBLE columns",
        {"aligned": "starts on page boundaries", "staggered": "starts staggered"},
    ),
    ("threads", "threads", {"threads": "masking an email address"}),
]


def draw(axes: plt.Axes, series: Series, case: str) -> None:
    places = [x for name, x in series if name == case]
    for contender in series[case, places[0]]:
        spreads = [quartiles(series[case, x][contender].samples) for x in places]
        low, middle, high = zip(*spreads, strict=True)
        [line] = axes.plot(places, middle, "--" if contender == "auto" else "-", label=contender)
        axes.fill_between(places, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
    axes.set(xscale="log", yscale="linear" if case == "threads" else "log", ylabel="ns a row")
    axes.set_xticks([x for x in places if x != 120])
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axis.set_minor_formatter(NullFormatter())
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend()


def write_plots(series: Series, folder: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "ferry"})
    measured = {case for case, _ in series}
    for name, x_label, wanted in FIGURES:
        panels = [case for case in wanted if case in measured]
        if not panels:
            continue
        size = (2 + 4 * len(panels), 3.6)
        figure, [row] = plt.subplots(1, len(panels), figsize=size, sharey=True, squeeze=False)
        for axes, case in zip(row, panels, strict=True):
            draw(axes, series, case)
            axes.set(xlabel=x_label, title=wanted[case])
        figure.tight_layout()
        figure.savefig(
            folder / f"{name}.svg",
            metadata={"Date": None, "Creator": None, "Format": None, "Type": None},
        )
