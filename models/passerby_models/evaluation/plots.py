"""CMC curves, and how rank-1 follows the gait weight."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from passerby.identity.rules import RULE_NAMES, Rule
from passerby_models.evaluation.protocol import Protocol
from passerby_models.evaluation.ranking import MAX_RANK
from passerby_models.evaluation.site import Site

WEIGHTS = np.linspace(0, 1, 21)
PANEL_INCHES = (4.2, 3.4)
LEGEND_INCHES = 2.2


def draw(sites: Mapping[str, Site], protocol: Protocol, rules: Sequence[Rule], folder: Path) -> list[Path]:
    """Each picture has a row for each encoder and a column for each condition."""
    folder.mkdir(parents=True, exist_ok=True)
    pictures = {folder / "cmc.png": _cmc, folder / "gait_weight.png": _sweep}
    for path, plot in pictures.items():
        size = (PANEL_INCHES[0] * len(protocol.probes) + LEGEND_INCHES, PANEL_INCHES[1] * len(sites))
        figure = Figure(size, layout="constrained")
        grid = figure.subplots(len(sites), len(protocol.probes), squeeze=False, sharey=True)
        for panels, (name, site) in zip(grid, sites.items(), strict=True):
            for panel, (condition, rows) in zip(panels, protocol.probes.items(), strict=True):
                for rule in rules:
                    plot(panel, site, replace(protocol, probes={condition: rows}), rule)
                panel.set(title=f"{name}, condition {condition}", ylim=(0, 101))
                panel.grid(alpha=0.3)
        figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside right upper")
        figure.savefig(path, dpi=110)
    return list(pictures)


def _cmc(panel: Axes, site: Site, protocol: Protocol, rule: Rule) -> None:
    _line(panel, rule, np.arange(1, MAX_RANK + 1), protocol.mean(site.scores(rule, protocol.gallery)).cmc)
    panel.set(xlabel="rank", ylabel="found, %", xticks=(1, 5, 10, 15, MAX_RANK))


def _sweep(panel: Axes, site: Site, protocol: Protocol, rule: Rule) -> None:
    """Rules that take no weight show as level lines to compare with."""
    scores = (site.scores(replace(rule, gait_weight=float(weight)), protocol.gallery) for weight in WEIGHTS)
    _line(panel, rule, WEIGHTS, np.array([protocol.mean(each).cmc[0] for each in scores]))
    panel.set(xlabel="gait weight", ylabel="rank-1, %")


def _line(panel: Axes, rule: Rule, across: np.ndarray, shares: np.ndarray) -> None:
    """A conditional rule is dashed, in its plain form's colour."""
    families = [name for name in RULE_NAMES if not name.endswith("_conditional")]
    family = rule.name.removesuffix("_conditional")
    colour, width = colormaps["tab10"](families.index(family)), 2.5 if family == "calibrated" else 1.2
    panel.plot(across, 100 * shares, "-" if family == rule.name else "--", color=colour, lw=width, label=rule.name)
