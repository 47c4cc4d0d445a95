"""The plane that shows most of a table's variance."""

import numpy as np
lazy from sklearn.utils.extmath import randomized_svd

from cardume.workflow.arithmetic.arrays import Floats


def principal_components(rows: Floats) -> tuple[Floats, Floats]:
    """Give the rows' first two components, and their shares of the variance."""
    centered = rows - rows.mean(axis=0)
    centered /= abs(centered).max() or 1
    if centered.shape[1] > 300:
        axes = randomized_svd(centered, 2, random_state=0)[2].T
    else:
        axes = np.linalg.eigh(centered.T @ centered)[1][:, :-3:-1]
    axes = axes * np.sign(axes[abs(axes).argmax(axis=0), range(axes.shape[1])])
    shares = np.square(centered @ axes).sum(axis=0) / (np.square(centered).sum() or 1)
    return (rows - rows.mean(axis=0)) @ axes, shares
