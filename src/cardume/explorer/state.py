"""What a request may ask for. It says everything, so the server remembers no visitor."""

from dataclasses import dataclass
from typing import Any

MOST_K = 20
MOST_DRAWN = 10_000
MOST_ADDED = 500
MOST_SIDE = 15  # A label is one byte.

Points = tuple[tuple[float, ...], ...]

_CHOICES = {
    "data": ("blobs", "stretched", "uneven", "no_groups", "file"),
    "method": ("kmeans", "som", "genetic", "paper"),
    "init": ("random", "plusplus"),
}
_RANGES = {
    "points": (100, MOST_DRAWN),
    "k": (1, MOST_K),
    "seed": (0, 2**31),
    "side": (2, MOST_SIDE),
    "x": (-1, 10**6),
    "y": (-1, 10**6),
    "pin": (0, 10**4),
    "center": (0, MOST_K - 1),
}
_LISTS = {  # How many points each may hold, and how far out.
    "centers": (MOST_K, 1e100),
    "to": (1, 1e100),
    "added": (MOST_ADDED, 1e3),
    "add": (MOST_ADDED, 1e3),
}
_SWITCHES = ("assisted", "brief")


@dataclass(frozen=True)
class State:
    data: str = "blobs"
    points: int = 300
    added: Points = ()
    x: int = -1
    y: int = -1
    """The columns in view. With -1, the first two of two or else the principal components."""

    method: str = "kmeans"
    k: int = 3
    init: str = "random"
    seed: int = 0
    centers: Points = ()
    """Where k-means starts, in place of `init`."""
    side: int = 8
    assisted: bool = False
    """Whether the paper's algorithm gives each child a k-means step."""
    brief: bool = False
    """Whether the first few steps will do for now."""

    pin: int | None = None
    """Start again from the centers of this frame, with `center` moved `to` a spot or points to
    `add`."""
    center: int = 0
    to: Points = ()
    add: Points = ()


def read_state(given: Any) -> State:
    """Check a request's JSON, and raise a ValueError that names what is wrong with it."""
    if not isinstance(given, dict):
        raise ValueError('Send a JSON object, such as {"k": 3}.')
    state = State(**{name: _checked(name, value) for name, value in given.items()})
    if len(state.added + state.add) > MOST_ADDED:
        raise ValueError(f"At most {MOST_ADDED} points can be added. Remove them to go on.")
    if state.center >= state.k:
        raise ValueError(f"center is {state.center}; give a number from 0 to {state.k - 1}.")
    return state


def _checked(name: str, value: Any) -> Any:
    if name in _CHOICES:
        is_valid, wanted = value in _CHOICES[name], f"one of {', '.join(_CHOICES[name])}"
    elif name in _RANGES:
        low, high = _RANGES[name]
        is_valid = type(value) is int and low <= value <= high
        wanted = f"a whole number from {low:,} to {high:,}"
    elif name in _SWITCHES:
        is_valid, wanted = isinstance(value, bool), "true or false"
    elif name in _LISTS:
        most, farthest = _LISTS[name]
        if _are_points(value, most, farthest, is_planar=name != "centers"):
            return tuple(tuple(map(float, point)) for point in value)
        is_valid, wanted = False, f"at most {most} lists of coordinates, each within ±{farthest:g}"
    else:
        raise ValueError(f"There is no setting {name!r:.40}.")
    if not is_valid:
        raise ValueError(f"{name} is {value!r:.40}; give {wanted}.")
    return value


def _are_points(value: Any, most: int, farthest: float, is_planar: bool) -> bool:
    return (
        isinstance(value, list)
        and len(value) <= most
        and all(
            isinstance(point, list)
            and (len(point) == 2 or not is_planar)
            and all(type(each) in (int, float) and abs(each) <= farthest for each in point)
            for point in value
        )
    )
