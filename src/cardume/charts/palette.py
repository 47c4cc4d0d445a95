"""The colors of clusters, shared by every chart.

The first seven are Okabe and Ito's. The rest were picked to lie far from each
other, from grey and from white, in normal vision and in all three kinds of color blindness.
"""

COLORS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
    "#f0e442", "#5b3f9e", "#8c2f4b", "#a0e880", "#684818", "#98a058",
    "#7890f8", "#f87088", "#68e4f4", "#80c0a8", "#d0b0d0", "#e0b890",
    "#90f0b8", "#b89838", "#c0c858", "#c06060", "#885890", "#8088c0",
    "#007838", "#a01868", "#885000", "#802880", "#b03830", "#a06880",
)  # fmt: skip
NO_CLUSTER = "#d9d9d9"
INK = "#2b2b2b"
FAINT_INK = "#6b6b6b"
BELOW, ABOVE = "#2f6096", "#b2402c"


def color(cluster: int) -> str:
    """Give the color of a cluster, counted from 1; 0 is no cluster. Colors repeat after 30.

    Examples
    --------
    >>> color(1), color(31), color(0)
    ('#0072b2', '#0072b2', '#d9d9d9')
    """
    return COLORS[(cluster - 1) % len(COLORS)] if cluster else NO_CLUSTER
