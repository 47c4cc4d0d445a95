"""Tables that strain float32 arithmetic in different ways."""

import numpy as np
from hypothesis import strategies as st

KINDS = ["blobs", "noise", "offset", "far groups", "outlier", "units", "heavy", "tiny", "huge"]


def table(kind, rows, columns, seed, dtype=np.float64):
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(rows, columns))
    blobs = noise + rng.normal(0, 3, (7, columns))[rng.integers(7, size=rows)]
    far = 1e4 if dtype == np.float32 else 1e9
    tables = {
        "blobs": lambda: blobs,
        "noise": lambda: noise,
        "offset": lambda: blobs + far,
        "far groups": lambda: blobs + far * rng.integers(2, size=(rows, 1)),
        "outlier": lambda: np.r_[blobs[1:], np.full((1, columns), -1e30)],
        "units": lambda: blobs * 10.0 ** rng.integers(-6, 7, columns),
        "heavy": lambda: rng.lognormal(0, 4, (rows, columns)),
        "tiny": lambda: blobs * (1e-30 if dtype == np.float32 else 1e-90),
        "huge": lambda: blobs * (1e30 if dtype == np.float32 else 1e90),
        "grid": lambda: rng.integers(4, size=(rows, columns)),
    }
    return np.ascontiguousarray(tables[kind](), dtype)


def tables(rows, columns, kinds=KINDS):
    dtypes = st.sampled_from([np.float32, np.float64])
    return st.builds(table, st.sampled_from(kinds), rows, columns, st.integers(0, 999), dtypes)
