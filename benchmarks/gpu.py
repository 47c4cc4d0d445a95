"""The GPU path beside flash-kmeans and flashlib, in one run on one card."""

import hashlib
import sys
import time
from statistics import geometric_mean, median

import torch
from flash_kmeans import batch_kmeans_Euclid
from flashlib.primitives.kmeans.impl import flash_kmeans
from timing import header, main, row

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


def timed(call, repeats=3):
    """Give the median seconds after a first call, which may compile, and the last result."""
    laps = []
    for _ in range(repeats + 1):
        torch.cuda.synchronize()
        began = time.perf_counter()
        result = call()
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


def lloyd(apart=4.0, shapes=SHAPES):
    """Milliseconds an iteration, over a whole call of 50 from the same rows."""
    header("Data", *PEERS, "Ours", "Ratio", "Our error over theirs")
    ratios = []
    for shape in shapes:
        X, k = gaussians(*shape, apart), shape[2]
        seconds, model = timed(lambda: fitted_at(X, X[:k], STEPS))
        # The peers' kernels want at least 16 columns, in a power of two. Padding is not timed.
        wide = torch.nn.functional.pad(
            X, (0, max(16, 1 << (X.shape[1] - 1).bit_length()) - X.shape[1])
        )
        peers = []
        for peer in PEERS.values():
            runs = []
            for table in [X] if wide.shape == X.shape else [X, wide]:
                try:
                    runs.append(timed(lambda: peer(table, table[:k], STEPS)))
                except Exception as error:
                    print(f"({label(table, k)}: {type(error).__name__})", file=sys.stderr)
            peers.append(min(runs, key=lambda run: run[0]))
        theirs = min(cost(X, centers[..., : X.shape[1]]) for _, (_, centers) in peers)
        times = [1e3 * each / STEPS for each, _ in peers] + [1e3 * seconds / model.n_iter_]
        ratios.append(min(times[:-1]) / times[-1])
        cells = (f"{each:.2f}" for each in times)
        row(label(X, k), *cells, f"{ratios[-1]:.1f}", f"{model.inertia_ / theirs:.5f}")
    row("**Geometric mean**", "", "", "", f"**{geometric_mean(ratios):.1f}**", "")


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
            results = {
                (hashlib.sha1(each.cluster_centers_).digest(), each.inertia_) for each in models
            }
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
    starts = X[: 10 * k].view(10, k, -1)
    for steps in STEPS, 100:
        seconds, runs = timed(lambda: [PEERS["flashlib"](X, each, steps) for each in starts], 1)
        best = min(cost(X, centers) for _, centers in runs)
        row(f"flashlib, ten runs of {steps} iterations", f"{seconds:.2f}", f"{best:,.0f}")
    for model in KMeans(k), GeneticKMeans(k, effort="fast"), GeneticKMeans(k):
        model.set_params(device="cuda")
        runs = [
            timed(lambda: model.set_params(random_state=seed).fit(X).inertia_, 1)
            for seed in range(3)
        ]
        seconds, errors = zip(*runs, strict=True)
        name = repr(model.set_params(random_state=None))
        row(f"`{name}`, worst of three seeds", f"{max(seconds):.2f}", f"{max(errors):,.0f}")


def jobs():
    """Seconds for whole jobs, from each kind of input, and on the host's own cores."""
    header("Job", "Tensor", "NumPy array", "Streamed", "device='cpu'")
    for shape in SHAPES[1], SHAPES[3]:
        X, k = gaussians(*shape), shape[2]
        array, fitted = X.cpu().numpy(), fitted_at(X, X[:k], 5)
        calls = {
            "20 iterations": lambda rows, device: fitted_at(rows, X[:k], 20, device),
            "k-means++ and one iteration": lambda rows, device: KMeans(
                k, n_init=1, max_iter=1, random_state=0, device=device
            ).fit(rows),
            "predict": lambda rows, device: fitted.set_params(device=device).predict(rows),
            "SOM, 20 x 20": lambda rows, device: SOM((20, 20), random_state=0, device=device).fit(
                rows
            ),
        }
        for name, call in calls.items():
            seconds = [timed(lambda: call(rows, "cuda"))[0] for rows in (X, array)]
            with_room, parts.free_bytes = parts.free_bytes, lambda _: 0
            seconds.append(timed(lambda: call(array, "cuda"), 1)[0])
            parts.free_bytes = with_room
            seconds.append(timed(lambda: call(array, "cpu"), 1)[0])
            row(f"{name}, {label(X, k)}", *(f"{each:.3g}" for each in seconds))


if __name__ == "__main__":
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    main(lloyd, no_groups, exact, genetic, jobs)
