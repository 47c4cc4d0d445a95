import subprocess
import sys
import tempfile

import numpy as np

from cardume import GeneticKMeans
from cardume.kernels.cpu import jit

OTHER_FITS = """
import numpy as np
from numba.core import event
from cardume import GeneticKMeans, KMeans

rng = np.random.default_rng(0)
with event.install_recorder("numba:compile") as recorder:
    for X in rng.random((3000, 200), "f4"), np.asfortranarray(rng.integers(9, size=(99, 3))):
        X.flags.writeable = False
        weights = rng.random(len(X))
        KMeans(40, n_init=1).fit(X, sample_weight=weights).predict(X)
        KMeans(3, n_init=1, init="random-partition", algorithm="hartigan").fit(X).score(X)
        GeneticKMeans(3, effort="fast").fit(X)
print(sorted({compiled.data["dispatcher"].__name__ for _, compiled in recorder.buffer}))
"""


def test_a_later_process_compiles_nothing_whatever_its_data():
    GeneticKMeans(3).fit(np.random.default_rng(0).random((50, 2)))
    printed = subprocess.run([sys.executable, "-c", OTHER_FITS], capture_output=True, text=True)
    assert printed.stdout.strip() == "[]", printed.stderr


def test_a_kernel_runs_where_no_folder_can_hold_its_cache(monkeypatch):
    monkeypatch.setattr(jit._Cache._impl_class, "_locator_classes", [])
    assert jit.kernel(lambda value: value + 1)(1) == 2


def test_a_kernel_is_cached_in_the_spare_folder_as_a_last_resort(tmp_path, monkeypatch):
    places = jit._Cache._impl_class
    monkeypatch.setattr(places, "_locator_classes", places._locator_classes[-1:])
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert jit.kernel(lambda value: value + 1)(1) == 2
    assert list(tmp_path.glob("cardume-*/*/*.nbc"))


def test_compiling_is_explained_once_and_only_on_a_terminal(monkeypatch, capsys):
    class Started:
        def __init__(self):
            self.data = {"dispatcher": jit.kernel(jit.routine)}

    notice = jit._CompileNotice()
    notice.on_start(Started())
    assert not capsys.readouterr().err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    notice.on_start(Started())
    notice.on_start(Started())
    assert capsys.readouterr().err.count("Compiling") == 1
