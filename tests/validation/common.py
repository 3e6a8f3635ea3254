"""Runs scenes, and writes results into a page of the docs."""

import csv
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

DOCS = Path(__file__).resolve().parents[2] / "docs"
GRAVITY = 9.81


@dataclass(frozen=True)
class Row:
    x: float
    y: float
    z: float


def table(scene: str, options: list[str], files: dict[str, str] | None = None) -> list[dict[str, str]]:
    """The rows of the CSV file that the last of `options` asks for. The command is this program's first argument."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, text in {"scene.toml": scene, **(files or {})}.items():
            (folder / file).write_text(text)
        subprocess.run([sys.argv[1], "run", "scene.toml", *options, "out.csv", *sys.argv[2:]], cwd=folder, check=True)
        with (folder / "out.csv").open() as rows:
            return list(csv.DictReader(rows))


def run(scene: str, seconds: float, every: int, files: dict[str, str] | None = None) -> dict[int, list[Row]]:
    """Each frame's rows by step."""
    frames = defaultdict(list)
    for row in table(scene, ["--seconds", str(seconds), "--every", str(every), "--out"], files):
        frames[int(row["step"])].append(Row(float(row["x"]), float(row["y"]), float(row["z"])))
    return frames


def plot(x_label: str, y_label: str) -> Axes:
    axes = Figure(figsize=(5.5, 3.4), layout="constrained").subplots()
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.grid(alpha=0.3)
    return axes


def publish(
    name: str, axes: Axes, headings: list[str], rows: list[list[str]], note: str = "", page: str = "validation.md"
) -> None:
    """Saves the plot, and replaces the text between the page's two marks of this name."""
    axes.legend(frameon=False)
    figure = axes.get_figure(root=True)
    assert figure is not None
    with matplotlib.rc_context({"svg.hashsalt": name, "svg.fonttype": "none"}):
        figure.savefig(DOCS / "images" / f"{name}.svg", metadata={"Date": None, "Creator": None})
    table = "".join(f"| {' | '.join(row)} |\n" for row in [headings, ["---"] * len(headings), *rows])
    picture = f"![A plot of the table above](images/{name}.svg)"
    text = f"<!-- {name} -->\n{table}\n{note}\n\n{picture}\n<!-- /{name} -->".replace("\n\n\n\n", "\n\n")
    path = DOCS / page
    marked = re.compile(f"<!-- {name} -->.*<!-- /{name} -->", re.DOTALL)
    path.write_text(marked.sub(lambda _: text, path.read_text()))
    print(table, note)
