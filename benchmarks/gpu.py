"""The GPU path beside flash-kmeans and flashlib, in one run on one card."""

import sys
import time
from statistics import geometric_mean, median
from unittest.mock import patch

import torch
from flash_kmeans import batch_kmeans_Euclid
from flashlib.primitives.kmeans.impl import flash_kmeans
from sklearn.base import clone
from timing import header, main, row
from triton.errors import TritonError

from cardume import SOM, GeneticKMeans, KMeans
from cardume.blocks.gpu import parts

STEPS = 50
SHAPES = [
    (10_000_000, 16, 16),
    (10_000_000, 16, 100),
    (4_000_000, 64, 256),
    (1_000_000, 128, 1024),
    (20_000_000, 4, 64),
    (1_000_000, 32, 4096),
    (2_000_000, 100, 50),
    (500_000, 768, 256),
]
PEERS = {
    "flash-kmeans": lambda X, start, steps: batch_kmeans_Euclid(
        X[None], len(start), steps, init_centroids=start.clone()
    )[:2],
    "flashlib": lambda X, start, steps: flash_kmeans(
        X, len(start), max_iters=steps, init_centroids=start.clone()
    )[:2],
}


def gaussians(rows, columns, groups, apart=4.0):
    """Unit Gaussians that overlap alike in any number of columns."""
    options = {"generator": torch.Generator("cuda").manual_seed(0), "device": "cuda"}
    centers = torch.randn(groups, columns, **options) * apart / columns**0.5
    X = torch.randn(rows, columns, **options)
    return X.add_(centers[torch.randint(groups, (rows,), **options)])


def timed(call, *arguments, repeats=3):
    """Give the median seconds after a first call, which may compile, and the last result."""
    laps = []
    for _ in range(repeats + 1):
        torch.cuda.synchronize()
        began = time.perf_counter()
        result = call(*arguments)
        torch.cuda.synchronize()
        laps.append(time.perf_counter() - began)
    return median(laps[1:]), result


def fitted_at(X, centers, steps, device="cuda"):
    start = centers.reshape(-1, X.shape[1]).cpu().numpy()
    return KMeans(len(start), init=start, max_iter=steps, device=device).fit(X)


def cost(X, centers):
    model = fitted_at(X[:10_000], X[: centers.shape[-2]], 1)
    model.cluster_centers_ = centers.reshape(-1, X.shape[1]).cpu().numpy()
    return -model.score(X)


def label(X, k):
    return f"{len(X):,} x {X.shape[1]}, k = {k}"


def peer_run(peer, X, k):
    """Time it as it is, and padded to a width that suits its kernels. Padding is not timed."""
    width, runs = X.shape[1], []
    for columns in {width, max(16, 1 << (width - 1).bit_length())}:
        table = torch.nn.functional.pad(X, (0, columns - width))
        try:
            seconds, (_, centers) = timed(peer, table, table[:k], STEPS)
        except TritonError, RuntimeError:
            print(f"A peer cannot run {label(table, k)}.", file=sys.stderr)
        else:
            runs.append((1e3 * seconds / STEPS, cost(X, centers[..., :width])))
    return min(runs)


def lloyd(apart=4.0, shapes=SHAPES):
    """Milliseconds an iteration, over a whole call of 50 from the same rows."""
    header("Data", *PEERS, "Ours", "Ratio", "Our error over theirs")
    ratios = []
    for shape in shapes:
        X, k = gaussians(*shape, apart), shape[2]
        seconds, model = timed(fitted_at, X, X[:k], STEPS)
        ours = 1e3 * seconds / model.n_iter_
        theirs, costs = zip(*(peer_run(peer, X, k) for peer in PEERS.values()), strict=True)
        ratios.append(min(theirs) / ours)
        cells = (f"{each:.2f}" for each in (*theirs, ours, ratios[-1]))
        row(label(X, k), *cells, f"{model.inertia_ / min(costs):.5f}")
    row("**Geometric mean**", "", "", "", f"**{geometric_mean(ratios):.2f}**", "")


def no_groups():
    """The same on one Gaussian, where bounds help least."""
    lloyd(0.0, SHAPES[:4])


def exact():
    """Rows labelled otherwise than on the processor, for the centers after ten moves."""
    header("Data", "Offset", "Ours", "flashlib", "Distinct results in three runs")
    for shape in SHAPES:
        for offset in 0, 100, 10_000:
            X, k = gaussians(*shape).add_(offset), shape[2]
            models = [fitted_at(X, X[:k], 10) for _ in range(3)]
            results = {(each.cluster_centers_.tobytes(), each.inertia_) for each in models}
            model = models[0]
            expected = torch.tensor(model.set_params(device="cpu").predict(X.cpu().numpy())).cuda()
            wrong = sum(int((each.labels_ != expected).sum()) for each in models)
            wrong += int((model.set_params(device="cuda").predict(X) != expected).sum())
            theirs = ""
            if shape in SHAPES[:4]:
                model.cluster_centers_ = model.cluster_centers_.astype("f4")
                labels = PEERS["flashlib"](X, X.new_tensor(model.cluster_centers_), 1)[0]
                theirs = f"{(labels != model.predict(X)).float().mean():.2%}"
            row(label(X, k), offset, wrong, theirs, len(results))
            if wrong or len(results) > 1:
                sys.exit("The GPU's labels are wrong, or its results vary.")


def genetic():
    """The search beside ten runs of the faster peer, from random rows."""
    X, k = gaussians(*SHAPES[1]), SHAPES[1][2]
    header("Method", "Seconds", "Error")

    def ten_runs(steps):
        return [PEERS["flashlib"](X, start, steps)[1] for start in X[: 10 * k].view(10, k, -1)]

    for steps in STEPS, 100:
        seconds, ends = timed(ten_runs, steps, repeats=1)
        best = min(cost(X, centers) for centers in ends)
        row(f"flashlib, ten runs of {steps} iterations", f"{seconds:.2f}", f"{best:,.0f}")
    for model in KMeans(k), GeneticKMeans(k, effort="fast"), GeneticKMeans(k):
        seeded = (clone(model).set_params(device="cuda", random_state=seed) for seed in range(3))
        runs = [timed(each.fit, X, repeats=1) for each in seeded]
        seconds, error = max(run[0] for run in runs), max(run[1].inertia_ for run in runs)
        row(f"`{model}`, worst of three seeds", f"{seconds:.2f}", f"{error:,.0f}")


def jobs():
    """Seconds for whole jobs, from each kind of input, and on the host's own cores."""
    header("Job", "Tensor", "NumPy array", "Streamed", "Processor")
    for shape in SHAPES[1], SHAPES[3]:
        X, k = gaussians(*shape), shape[2]
        array, fitted = X.cpu().numpy(), fitted_at(X, X[:k], 5)
        for name, model, method in [
            ("20 iterations", KMeans(k, init=array[:k], max_iter=20), "fit"),
            ("k-means++ and one iteration", KMeans(k, n_init=1, max_iter=1, random_state=0), "fit"),
            ("`predict`", fitted, "predict"),
            ("`SOM((20, 20))`", SOM((20, 20), random_state=0), "fit"),
        ]:
            call = getattr(model.set_params(device="cuda"), method)
            seconds = [timed(call, rows)[0] for rows in (X, array)]
            with patch.object(parts, "free_bytes", return_value=0):
                seconds.append(timed(call, array, repeats=1)[0])
            model.set_params(device="cpu")
            seconds.append(timed(call, array, repeats=1)[0])
            row(f"{name}, {label(X, k)}", *(f"{each:.3g}" for each in seconds))


if __name__ == "__main__":
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    main(lloyd, no_groups, exact, genetic, jobs)
