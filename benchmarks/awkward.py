"""Tables and maps of any size, each awkward in its own way. Nothing in Cardume is tuned on them."""

import numpy as np
import polars as pl
import shapely
from cases import gaussians

SEED = 12


def plain(rows):
    return gaussians(rows, 16, 8, 1.5, SEED)


def wide(rows):
    return gaussians(rows, 500, 8, 0.3, SEED)


def duplicates(rows):
    """200 distinct rows, of which the commonest makes up a third of the table."""
    return plain(200).round()[np.random.default_rng(SEED).zipf(1.5, rows) % 200]


def heavy_tails(rows):
    return plain(rows) + np.random.default_rng(SEED).standard_t(1.5, (rows, 16))


def no_groups(rows):
    return np.random.default_rng(SEED).random((rows, 16))


def frame(X):
    return pl.DataFrame(X.round(4), [f"x{n}" for n in range(X.shape[1])], orient="row")


def survey(rows):
    """As people keep tables: an id, a category, and a blank in one cell of fifty."""
    rng, X = np.random.default_rng(SEED), plain(rows)
    X[rng.random(X.shape) < 0.02] = np.nan
    return (
        frame(X)
        .fill_nan(None)
        .with_columns(
            name=pl.format("Évora {}", pl.int_range(rows)),
            kind=pl.Series(rng.choice(list("ABCDEFGH"), rows)),
        )
    )


def points(count):
    """Longitudes and latitudes, crowded around towns."""
    return shapely.points(gaussians(count, 2, 40, 10, SEED) / 10 + [0, 45])


def cells(count):
    """Areas that tile a square, with about six corners each."""
    xy = np.random.default_rng(SEED).random((count, 2))
    tiles = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(xy)))
    return shapely.transform(shapely.clip_by_rect(tiles, 0, 0, 1, 1), lambda xy: 4 * xy + [0, 45])


def detailed(count):
    """Areas with wavy borders of about 500 vertices each."""
    side = 4 / count**0.5
    dense = shapely.segmentize(cells(count), side / 125)
    return shapely.transform(dense, lambda xy: xy + side / 50 * np.sin(xy[:, ::-1] * 30 / side))


def islands(count):
    """Round islands, of which no two touch."""
    side = int(np.ceil(count**0.5))
    xy = np.column_stack(np.divmod(np.arange(count), side))
    xy = (xy + np.random.default_rng(SEED).uniform(0, 0.5, (count, 2))) * 4 / side + [0, 45]
    return shapely.buffer(shapely.points(xy), 0.8 / side, quad_segs=4)


def values_at(shapes):
    """Six noisy columns that vary smoothly over the map."""
    rng, xy = np.random.default_rng(SEED), shapely.get_coordinates(shapely.centroid(shapes))
    return np.sin(xy @ rng.normal(0, 1, (2, 6))) + rng.normal(0, 0.5, (len(xy), 6))
