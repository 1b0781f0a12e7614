"""Draw the charts named, or all. To add one, put a module's `draw(axes)` in CHARTS."""

import sys
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from tests.plots import bn2o, lifting

CHARTS = {"bn2o": bn2o.draw, "lifting": lifting.draw}
PICTURES = Path(__file__).resolve().parents[2] / "docs" / "pictures"
STYLE = {
    "svg.hashsalt": "cprbn",  # with no date, the same data gives the same file
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "0.92",
}


def main() -> None:
    matplotlib.rcParams.update(STYLE)
    for name in sys.argv[1:] or CHARTS:
        figure = Figure(figsize=(5.6, 5.4), layout="constrained")
        CHARTS[name](figure.subplots())
        figure.savefig(PICTURES / f"{name}.svg", metadata={"Date": None})
        print(f"docs/pictures/{name}.svg")


if __name__ == "__main__":
    main()
