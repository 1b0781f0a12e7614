"""Draw each chart. To add one, write a module with `draw(axes)` and name it in CHARTS."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from tests.plots import bn2o

CHARTS = {"bn2o": bn2o.draw}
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
    for name, draw in CHARTS.items():
        figure = Figure(figsize=(5.6, 5.4), layout="constrained")
        draw(figure.subplots())
        figure.savefig(PICTURES / f"{name}.svg", metadata={"Date": None})
        print(f"docs/pictures/{name}.svg")


if __name__ == "__main__":
    main()
