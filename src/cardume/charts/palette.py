"""The colors of clusters, shared by every chart.

The first seven are Okabe and Ito's. The rest were picked to lie as far as possible from each
other, from grey and from white, in normal vision and in all three kinds of color blindness.
"""

COLORS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
    "#f0e442", "#583810", "#a8f090", "#780068", "#285040", "#a0a058",
    "#e8b860", "#2048a8", "#7890f8", "#487848", "#786080", "#d0b890",
    "#88f8c0", "#80c0a8", "#584888", "#a0b0d0", "#800830", "#d86870",
    "#f8d0f8", "#884000", "#709828", "#887030", "#905060", "#8088c0",
)  # fmt: skip
NO_CLUSTER = "#d9d9d9"
INK = "#2b2b2b"
FAINT_INK = "#6b6b6b"


def color(cluster: int) -> str:
    """Give the color of a cluster, counted from 1; 0 is no cluster. Colors repeat after 30.

    Examples
    --------
    >>> color(1), color(31), color(0)
    ('#0072b2', '#0072b2', '#d9d9d9')
    """
    return COLORS[(cluster - 1) % len(COLORS)] if cluster else NO_CLUSTER
