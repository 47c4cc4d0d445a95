"""Write the made-up towns that the guide's examples use, into the current folder.

python examples/towns.py
"""

import numpy as np
import polars as pl
import shapely
from pyogrio.raw import write

# For each kind of town, the shares of the young, the old, owned homes, drivers and farmers.
KINDS = {
    "city": [0.30, 0.12, 0.35, 0.30, 0.01],
    "suburb": [0.36, 0.18, 0.70, 0.75, 0.04],
    "village": [0.18, 0.36, 0.85, 0.60, 0.25],
}


def towns(side, rng):
    """A square of towns, from cities in the middle to villages at the edge."""
    count = side * side
    x, y = np.indices((side, side)).reshape(2, -1) - side / 2
    kind = np.digitize(np.hypot(x, y) / side + rng.normal(0, 0.06, count), [0.25, 0.45])
    usual = np.array(list(KINDS.values()))[kind]
    young, old, owned, drivers, farmers = (usual + rng.normal(0, 0.025, usual.shape)).clip(0).T
    people = rng.lognormal(9 - kind / 2, 0.4).round()
    homes = (people / 2.4).round()
    counts = {
        "people": people,
        "homes": homes,
        "age_young": people * young,
        "age_old": people * old,
        "owned": homes * owned,
        "rented": homes * (1 - owned),
    }
    shares = {"young": young, "old": old, "owned": owned, "drivers": drivers, "farmers": farmers}
    return pl.DataFrame(
        {"code": [f"T{number:03}" for number in range(count)], "kind": np.array(list(KINDS))[kind]}
        | {name: values.round().astype(int) for name, values in counts.items()}
        | {f"{name}_pct": (100 * values).round(1) for name, values in shares.items()}
        | {"lon": (x / 10 - 7.5).round(1), "lat": (y / 10 + 40).round(1)}
    )


def main():
    rng = np.random.default_rng(0)
    table = towns(14, rng)
    table.write_csv("towns.csv")
    table.write_parquet("towns.parquet")
    towns(6, rng).write_csv("new_towns.csv")

    sites = shapely.multipoints(rng.normal(table.select("lon", "lat").to_numpy(), 0.02))
    cells = shapely.get_parts(shapely.voronoi_polygons(sites, ordered=True))
    shapes = shapely.to_wkb(shapely.intersection(cells, sites.convex_hull.buffer(0.05)))
    fields = table.drop("lon", "lat")
    columns = [column.to_numpy() for column in fields]
    write("towns.gpkg", shapes, columns, fields.columns, geometry_type="Polygon", crs="EPSG:4326")


if __name__ == "__main__":
    main()
