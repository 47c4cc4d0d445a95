import numpy as np
import pytest
from scipy.spatial.distance import pdist

from cardume.charts.palette import NO_CLUSTER, color

# Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
VISIONS = {
    "normal": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def cielab(colors, vision):
    rgb = np.array([list(bytes.fromhex(each[1:])) for each in colors]) / 255
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    xyz = (linear @ np.transpose(vision)).clip(0, 1) @ TO_XYZ.T / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).T
    return np.column_stack([116 * y, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("vision", VISIONS)
def test_thirty_clusters_differ_from_each_other_and_from_the_paper(vision):
    colors = [*map(color, range(1, 31)), NO_CLUSTER, "#ffffff"]
    assert pdist(cielab(colors, VISIONS[vision])).min() > 10
