import signal
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse

from cardume import GeneticKMeans, Regions
from cardume.evolution import checkpoint

SMALL = np.random.default_rng(0).random((400, 4))
LARGE = np.random.default_rng(0).random((30_000, 2))
LINKS = sparse.diags_array([1.0, 1.0], offsets=[1, 20], shape=(400, 400))
FAST = {"effort": "fast", "random_state": 0}
CASES = {
    "small": (lambda **o: GeneticKMeans(40, **FAST | o), SMALL, {}),
    "sampled": (lambda **o: GeneticKMeans(12, **FAST | o), LARGE, {}),
    "regions": (lambda **o: Regions(5, **FAST | o), SMALL, {"graph": LINKS}),
    "max-p": (lambda **o: Regions(None, min_size=40, **FAST | o), SMALL, {"graph": LINKS}),
}


class Killed(BaseException):
    pass


def die_after(calls):
    left = iter(range(calls))

    def progress(share, cost):
        if next(left, None) is None:
            raise Killed

    return progress


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "_SHORTEST_WAIT", 0)
    monkeypatch.setattr(checkpoint, "_WAITS_PER_SAVE", 0)
    return tmp_path / "search"


@pytest.mark.parametrize("case", CASES)
def test_a_run_killed_again_and_again_ends_as_the_uninterrupted_one(case, path):
    make, X, arguments = CASES[case]
    whole, resumed = make().fit(X, **arguments), 0
    for _ in range(500):
        resumed += path.exists()
        try:
            model = make(checkpoint=path).fit(X, **arguments, progress=die_after(2))
            break
        except Killed:
            pass
    assert resumed > 1 and not path.exists()
    assert model.labels_.tolist() == whole.labels_.tolist() and model.evidence_ == whole.evidence_
    assert model.history_ == pytest.approx(whole.history_, rel=1e-12)


def test_a_real_kill(tmp_path):
    script = f"""
import os, signal, numpy as np, cardume
def progress(share, cost):
    if share > 0.05:
        os.kill(os.getpid(), signal.SIGKILL)
X = np.random.default_rng(0).random((400, 4))
model = cardume.GeneticKMeans(40, random_state=0, checkpoint={str(tmp_path / "c")!r})
model.fit(X, progress=progress)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert (tmp_path / "c").exists()
    model = GeneticKMeans(40, random_state=0, checkpoint=tmp_path / "c").fit(SMALL)
    assert (model.history_ == GeneticKMeans(40, random_state=0).fit(SMALL).history_).all()


def test_a_run_with_no_seed_or_a_time_limit_goes_on_too(path):
    seen, options = [], {"time_limit": 0.3, "checkpoint": path}
    with pytest.raises(Killed):
        GeneticKMeans(40, **options).fit(SMALL, progress=die_after(6))
    model = GeneticKMeans(40, **options).fit(SMALL, progress=lambda _, cost: seen.append(cost))
    assert seen[1] <= model.history_[6] and len(model.history_) == len(seen) + 7


def test_a_file_of_another_run_or_kind_is_refused_and_kept(path):
    make = CASES["small"][0]
    with pytest.raises(Killed):
        make(checkpoint=path).fit(SMALL, progress=die_after(3))
    for model, X in (
        (make(checkpoint=path), SMALL[::-1]),
        (make(checkpoint=path, random_state=1), SMALL),
    ):
        with pytest.raises(ValueError, match="another table, other settings"):
            model.fit(X)
    for content in path.read_bytes()[:-99], b"my notes", b"":
        path.write_bytes(content)
        with pytest.raises(ValueError, match="not a checkpoint"):
            make(checkpoint=path).fit(SMALL)
        assert path.read_bytes() == content
