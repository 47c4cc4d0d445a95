"""The picture of gap against time."""

import matplotlib.pyplot as plt
import numpy as np

FLOOR = 1e-4  # Smaller gaps are drawn here.
MARKS = [("#999999", "o"), ("#555555", "s"), ("#E69F00", "^"), ("#D55E00", "D")]


def draw(panels, path):
    """Each panel is a title, our searches' paths, and each peer's seconds and gap."""
    plt.rcParams.update({"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "cardume"})
    figure, axes = plt.subplots(
        3, 4, figsize=(10, 7), sharex=True, sharey=True, layout="constrained"
    )
    for axis, (title, paths, marks) in zip(axes.flat, panels, strict=True):
        times = np.geomspace(max(p[0, 0] for p in paths), max(p[-1, 0] for p in paths) * 1.01, 80)
        gaps = np.median([p[p[:, 0].searchsorted(times, "right") - 1, 1] for p in paths], axis=0)
        axis.loglog(times, gaps.clip(FLOOR), color="#0072B2", linewidth=2, label="Cardume")
        for (name, (seconds, gap)), (color, shape) in zip(marks.items(), MARKS, strict=True):
            axis.plot(seconds, max(gap, FLOOR), shape, color=color, label=name)
        axis.set_title(title)
        axis.set_xticks([0.001, 0.1, 10], ["1 ms", "0.1 s", "10 s"])
        axis.set_yticks([FLOOR, 0.01, 1], ["≤ 0.0001%", "0.01%", "1%"])
        axis.minorticks_off()
        axis.grid(color="#eeeeee")
    figure.supylabel("Sum of squares above the best known")
    figure.legend(
        *axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False
    )
    figure.savefig(path, metadata={"Date": None})
