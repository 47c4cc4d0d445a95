"""Slow, obvious versions of what the kernels do fast."""

import numpy as np


def squares(X, centers):
    X = np.asarray(X, np.float64)
    return np.stack([np.square(X - center).sum(axis=1) for center in centers], axis=1)


def nearest(X, centers):
    return squares(X, centers).argmin(axis=1)


def means(X, labels, fallback, weights=None):
    X = np.asarray(X, np.float64)
    weights = np.ones(len(X)) if weights is None else weights
    result = np.array(fallback, np.float64)
    for cluster in np.unique(labels[weights > 0]):
        rows, shares = X[labels == cluster], weights[labels == cluster]
        result[cluster] = rows[0] + np.average(rows - rows[0], axis=0, weights=shares)
    return result


def sum_of_squares(X, labels, weights=None):
    X = np.asarray(X, np.float64)
    centers = means(X, labels, np.zeros((labels.max() + 1, X.shape[1])), weights)
    errors = np.square(X - centers[labels]).sum(axis=1)
    return errors.sum() if weights is None else errors @ weights


def lloyd(X, centers, moves, weights=None):
    """Return the last labels and centers, and the inertia after each half-step."""
    X = np.asarray(X, np.float64)
    shares = np.ones(len(X)) if weights is None else weights
    history, previous = [], None
    for move in range(moves + 1):
        labels = nearest(X, centers)
        assert len(set(labels)) == len(centers), "this version does not refill empty clusters"
        history.append(np.square(X - centers[labels]).sum(axis=1) @ shares)
        if move == moves or np.array_equal(labels, previous):
            break
        centers, previous = means(X, labels, centers, weights), labels
        history.append(np.square(X - centers[labels]).sum(axis=1) @ shares)
    return labels, centers, history


def best_single_move(X, labels, weights=None):
    """Return the most that moving any one row would lower the sum of squares."""
    weights = np.ones(len(X)) if weights is None else weights
    masses = np.bincount(labels, weights)
    table = squares(X, means(X, labels, np.zeros((len(masses), X.shape[1])), weights))
    best = 0.0
    for row, (own, weight) in enumerate(zip(labels, weights, strict=True)):
        if masses[own] > weight * (1 + 1e-9):
            saving = table[row, own] * masses[own] / (masses[own] - weight)
            costs = np.delete(table[row] * masses / (masses + weight), own)
            best = max(best, weight * (saving - costs.min()))
    return best


def best_on_a_line(values, weights, count):
    """Return the least sum of squares, by the cubic dynamic program."""
    order = np.argsort(values)
    values, weights = values[order], weights[order]
    length = len(values)
    cost = np.full((length + 1, length + 1), np.inf)
    for start in range(length):
        for stop in range(start + 1, length + 1):
            run, shares = values[start:stop] - values[start], weights[start:stop]
            cost[start, stop] = np.square(run - np.average(run, weights=shares)) @ shares
    best = cost[0]
    for _ in range(count - 1):
        best = np.minimum(best, (best[:, None] + cost).min(axis=0))
    return best[-1]


def same_partition(labels, others):
    pairs = len(set(zip(labels, others, strict=True)))
    return pairs == len(set(labels)) == len(set(others))
