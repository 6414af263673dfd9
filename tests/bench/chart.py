"""Draws the time of each tool on each model."""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure
from measure import Cost

COLOURS = {"fuseopt": "#1a7f64", "cp": "#57606a"}


def draw(costs: dict[str, dict[str, Cost]], path: Path) -> None:
    """`costs` is by model, then by tool."""
    figure = Figure(figsize=(3.6 * len(costs), 2.9), layout="constrained")
    panels = figure.subplots(1, len(costs), sharex=True, sharey=True, squeeze=False)[0]
    times = [cost.seconds for tools in costs.values() for cost in tools.values()]
    for panel, (model, tools) in zip(panels, costs.items(), strict=True):
        lengths = [0 if cost.failure.startswith("failed") else cost.seconds for cost in tools.values()]
        panel.barh(list(tools), lengths, color=[COLOURS.get(tool, "#b6bec7") for tool in tools])
        for row, (length, cost) in enumerate(zip(lengths, tools.values(), strict=True)):
            label = cost.failure.split(":")[0] or f"{cost.seconds:.3g} s"
            panel.text(max(length, min(times) / 2), row, f" {label}", va="center", fontsize=9)
        panel.set(title=model, xscale="log", xlim=(min(times) / 2, max(times) * 30), xlabel="seconds (log scale)")
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].invert_yaxis()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "fusec"}):
        figure.savefig(path, metadata={"Date": None})
