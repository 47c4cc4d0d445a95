"""The drawn rows' places, flattened and thinned for a canvas."""

from typing import Any

import numpy as np
lazy import shapely

from cardume.explorer.scenes import Scene
lazy from cardume.charts.atlas import Atlas
lazy from cardume.charts.tracing import traced

_SIZE = 640, 480
_MOST_VERTICES = 150_000


def outline_map(scene: Scene) -> dict[str, Any] | None:
    """List `[row, rings]` for areas, and `[row, x, y]` for the rest. None without places."""
    places = scene.table.places if scene.table else None
    if places is None or (places := places.take(scene.drawn)).is_missing.all():
        return None
    atlas, areas = Atlas(places, None, _SIZE, 1), {}
    # A sample of areas would be full of holes.
    if len(atlas.area_rows) and len(scene.drawn) == len(scene.rows):
        areas = traced(atlas.outlines, np.arange(len(places)), _MOST_VERTICES).polygons()
    others = np.setdiff1d(np.flatnonzero(~places.is_missing), list(areas))
    xy = atlas.sheet.place(shapely.get_coordinates(shapely.centroid(atlas.shapes[others])))
    return {
        "size": atlas.sheet.size.tolist(),
        "areas": [[row, polygon["coordinates"]] for row, polygon in areas.items()],
        "dots": np.column_stack([others, xy]).round().astype(int).tolist(),
    }
