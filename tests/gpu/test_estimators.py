"""The estimators on a GPU, with rows from anywhere, against their results on the processor."""

import pickle

import naive
import numpy as np
import pandas as pd
import pytest
import tables
import torch

from cardume import SOM, GeneticKMeans, KMeans
from cardume.blocks import disk
from cardume.blocks.arrays import to_numpy
from cardume.blocks.gpu import card as card_module
from cardume.blocks.gpu import parts

X = tables.table("blobs", 600, 3, 0, np.float32) + 100
WEIGHTS = np.random.default_rng(1).integers(3, size=600)


@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_lloyd_from_a_given_start_equals_the_processors(store, weights):
    start = np.r_[X[:4], [[1e3] * 3]]  # The last center is empty, and has to be refilled.
    local = KMeans(5, init=start).fit(X, sample_weight=weights)
    model = KMeans(5, init=start, device="cuda").fit(store(X), sample_weight=weights)
    assert type(model.labels_) is type(store(X))
    assert np.array_equal(to_numpy(model.labels_), local.labels_)
    assert model.cluster_centers_ == pytest.approx(local.cluster_centers_, rel=1e-12)
    assert model.history_ == pytest.approx(local.history_, rel=1e-11)
    assert model.converged_ and model.n_iter_ == local.n_iter_
    assert model.cluster_centers_.flags.writeable and model.masses_.flags.writeable


def test_new_rows_are_placed_measured_and_scored(store):
    model = KMeans(5, random_state=0).fit(X).set_params(device="cuda")
    assert np.array_equal(to_numpy(model.predict(store(X))), model.labels_)
    distances = to_numpy(model.transform(store(X)))
    assert distances.dtype == "f4"
    assert distances**2 == pytest.approx(naive.squares(X, model.cluster_centers_))
    assert model.score(store(X)) == pytest.approx(-model.inertia_)
    with pytest.raises(ValueError, match="NaN in row 345, column 0"):
        model.predict(store(np.where(np.arange(600)[:, None] == 345, np.nan, X)))
    with pytest.raises(ValueError, match="expecting 3 features"):
        model.predict(store(X[:, :2]))


def test_the_genetic_search_reaches_the_processors_optimum(store):
    model = GeneticKMeans(5, random_state=0, device="cuda").fit(store(X), sample_weight=WEIGHTS)
    local = GeneticKMeans(5, random_state=0).fit(X, sample_weight=WEIGHTS)
    assert model.inertia_ == pytest.approx(local.inertia_) and not model.evidence_.sampled
    assert np.array_equal(to_numpy(model.labels_), naive.nearest(X, model.cluster_centers_))


@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_the_batch_map_equals_the_processors(store, weights):
    options = {"init": X[:6].reshape(2, 3, 3), "n_clusters": 3, "epochs": 3, "random_state": 0}
    local = SOM((2, 3), **options).fit(X, sample_weight=weights)
    model = SOM((2, 3), device="cuda", **options).fit(store(X), sample_weight=weights)
    assert model.codebook_ == pytest.approx(local.codebook_) and (model.hits_ == local.hits_).all()
    for name in "inertia_", "quantization_error_", "topographic_error_":
        assert getattr(model, name) == pytest.approx(getattr(local, name))
    assert np.array_equal(model.rows_in(1, 2), local.rows_in(1, 2))
    assert np.array_equal(to_numpy(model.predict(store(X))), local.labels_)


@pytest.mark.parametrize("kind", [torch.float16, torch.bfloat16, torch.int64])
def test_tensors_of_other_types_and_layouts(on_card, kind):
    tensor = on_card(X.T - 100).to(kind).T
    values = to_numpy(tensor)
    model = KMeans(3, n_init=1, random_state=0, device="cuda").fit(tensor)
    assert np.array_equal(to_numpy(model.labels_), naive.nearest(values, model.cluster_centers_))
    assert model.inertia_ == pytest.approx(naive.sum_of_squares(values, to_numpy(model.labels_)))


def test_frames_files_and_checkpoints(tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "LARGE", 0)
    np.save(tmp_path / "rows.npy", X)
    model = GeneticKMeans(3, random_state=0, device="cuda", checkpoint=tmp_path / "state")
    labels = model.fit_predict(np.load(tmp_path / "rows.npy", mmap_mode="r"))
    frame = pd.DataFrame(X, columns=["device", "cpu", "get"])
    assert np.array_equal(model.fit_predict(frame), labels)


@pytest.mark.filterwarnings("error::DeprecationWarning")
def test_starts_and_weights_may_be_tensors_and_a_pickle_holds_none(on_card):
    rows = on_card(X).requires_grad_()
    model = SOM((1, 3), init=rows[None, :3], epochs=2, device=torch.device("cuda:0"))
    saved = pickle.dumps(model.fit(rows, sample_weight=on_card(WEIGHTS).bfloat16()))
    assert b"torch" not in saved
    local = pickle.loads(saved).set_params(device="cpu")
    assert np.array_equal(local.predict(X), to_numpy(model.labels_))


@pytest.mark.parametrize(
    "model", [KMeans(algorithm="hartigan"), KMeans(balance=0.1), SOM(algorithm="online")]
)
def test_sequential_methods_refuse_a_gpu(model):
    with pytest.raises(ValueError, match="no GPU path"):
        model.set_params(device="cuda").fit(X)


def test_no_card_is_an_error_and_no_fallback(monkeypatch):
    monkeypatch.setattr(card_module, "IS_INTERPRETED", False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(ValueError, match=r"needs a GPU.*device='cpu'"):
        KMeans(device="cuda").fit(X)


@pytest.mark.parametrize(
    "model", [KMeans(40, n_init=2), GeneticKMeans(40, effort="fast"), SOM((5, 8))]
)
def test_a_seed_fixes_every_bit_however_much_fits_on_the_card(card, model, monkeypatch):
    monkeypatch.setattr(parts, "_MOST_PART_ROWS", 2**17)
    rows, results = tables.table("noise", 300_000, 3, 0, np.float32), set()
    model.set_params(random_state=0, device="cuda")
    for room in np.inf, np.inf, 0:
        monkeypatch.setattr(parts, "free_bytes", lambda _, room=room: room)
        model.fit(rows, sample_weight=abs(rows[:, 0]))
        results.add((model.cluster_centers_.tobytes(), model.labels_.tobytes(), model.inertia_))
    assert len(results) == 1


@pytest.mark.parametrize("library", ["torch", "cupy"])
@pytest.mark.parametrize(("room", "most"), [(np.inf, 0.6), (0, 0.2)])
def test_an_array_on_the_card_is_not_copied(card, monkeypatch, library, room, most):
    """Its float16 form takes half as much again, but only where there is room for it."""
    monkeypatch.setattr(parts, "free_bytes", lambda _: room)
    monkeypatch.setattr(parts, "_MOST_PART_ROWS", 2**16)
    rows = torch.randn(500_000, 300, device="cuda")
    given = pytest.importorskip(library).from_dlpack(rows)
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    model = KMeans(9, n_init=1, max_iter=3, device="cuda").fit(given, sample_weight=given[:, 0] > 0)
    assert torch.cuda.max_memory_allocated() - before < most * rows.nbytes
    assert type(model.labels_) is type(given) and (model.predict(given) == model.labels_).all()
    with pytest.raises(ValueError, match="X is on a GPU"):
        KMeans().fit(given)


def test_garbage_that_holds_an_old_graph_does_not_spoil_a_new_one(card):
    count, old, new = torch.zeros(1, device="cuda"), [card_module.Replay()], card_module.Replay()

    def launch():
        count.add_(1)
        if old and torch.cuda.is_current_stream_capturing():
            cycle = [old.pop()]
            cycle.append(cycle)
            del cycle
            _ = [[] for _ in range(10_000)]  # Enough to set off a collection.

    for _ in range(3):
        old[0](lambda: count.add_(1))
    for _ in range(3):
        new(launch)
    assert count.item() == 6 and not old


def test_a_card_is_chosen_by_its_number(card):
    count = torch.cuda.device_count()
    model = KMeans(3, device=f"cuda:{count - 1}").fit(X)
    assert np.array_equal(model.set_params(device=torch.device("cpu")).predict(X), model.labels_)
    with pytest.raises(ValueError, match=f"no card 'cuda:{count}'"):
        KMeans(3, device=f"cuda:{count}").fit(X)


def test_a_full_card_is_reported(card):
    model = KMeans(150, init=np.eye(150, 3), max_iter=1, device="cuda").fit(X)
    model.cluster_centers_ = np.zeros((1_000_000, 3))
    with pytest.raises(OSError, match="run out of memory"):
        model.transform(torch.zeros(1_000_000, 3, device="cuda"))
