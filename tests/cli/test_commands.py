import inspect
import io
import re
import signal
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import cardume
from cardume.cli import app, compare, fit, terminal


def python(code, folder):
    return subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)


def test_fit_prints_a_summary_and_writes_the_clusters(run, tmp_path):
    status, out, err = run("fit in.csv -k 2 -o out")
    assert (status, err) == (0, "")
    assert "Left out as text: name." in out
    assert re.search(r"1 +2 +66.7% +1.25 +2.00", out)
    written = (tmp_path / "out" / "clusters.csv").read_text()
    assert written == "name,x,y,cluster,clarity\na,1,2,1,0.978\nb,9,8,2,1.0\nc,1.5,2,1,0.977\n"


def test_the_municipalities_reach_the_best_known_result(run, shared_data):
    file = shared_data / "portugal" / "municipalities_2009.csv"
    status, out, _ = run("fit --id dico --columns *_pct -k 5 -o out", file)
    assert status == 0
    assert float(re.search(r"Sum of squares: (\d+\.\d{4,})", out)[1]) <= 614.823
    saved = pl.read_csv("out/clusters.csv", infer_schema=False)
    assert saved.drop("cluster", "clarity").equals(pl.read_csv(file, infer_schema=False))


def test_compare_prints_the_tables_writes_them_and_keeps_an_earlier_result(run, monkeypatch):
    status, out, err = run("compare in.csv -k 2 --truth name --seeds 1 -o out")
    assert (status, err) == (0, "")
    assert re.search(r"paper-ga +1 .* 1\n", out) and out.count("Wrote") == 6
    assert pl.read_csv("out/labels.csv")["som"].to_list() == [1, 2, 1]
    monkeypatch.setitem(
        compare.__globals__, "compare_methods", lambda *_, **__: pytest.fail("searched")
    )
    status, _, err = run("compare in.csv -k 2 -o out")
    assert status == 1 and "--force" in err


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--method som --grid 2x2", "Topographic error"),
        ("--method paper-ga -k 2 --fitness absolute --generations 9", "absolute"),
    ],
)
def test_fit_passes_on_each_method_s_options(run, options, words):
    status, out, _ = run(f"fit in.csv -o out {options}")
    assert status == 0 and words in " ".join(out.split())


@pytest.mark.parametrize("command", [fit, compare])
def test_the_command_and_the_function_share_options_and_defaults(command):
    function = getattr(cardume, command.__name__)
    keywords = inspect.signature(function).parameters
    options = {
        argument.name.strip("-").replace("-", "_"): argument.field_info.default
        for argument in app[command.__name__].assemble_argument_collection()
        if argument.show and not argument.children
    }
    saving = {"output", "format", "map", "force", "charts", "no_report"}
    assert options.keys() - keywords.keys() <= {"FILE", *saving}
    assert keywords.keys() - options.keys() <= {"source", "X", "progress"}
    for name in options.keys() & keywords.keys():
        assert options[name] == keywords[name].default
        assert re.search(rf"^{name}\b", function.__doc__, re.MULTILINE)


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("fit in.csv -o out", 1, "too small to test for groups"),
        ("fit in.csv -k 9 -o out", 1, "Use -k 3 or less"),
        ("fit in.csv -k -1 -o out", 1, "k is -1"),
        ("fit absent.csv -k 2 -o out", 1, "no file"),
        ("fit in.csv -k 2 -o out --columns [/red]", 1, "'[/red]' matches no column"),
        ("fit in.csv -k 2 -o in.csv", 1, "folder"),
        ("fit in.csv -k 2 -o out --grid 3x3", 1, "use --method som"),
        ("compare in.csv -k 2 -o out --truth kind", 1, "'kind' matches no column"),
        ("compare in.csv -k 2 -o out --method som", 2, "--method"),
        ("fit in.csv -k two -o out", 2, "two"),
        ("fit in.csv -k 2", 2, "--output is required"),
        ("fit in.csv -k 2 -o", 2, "requires an argument"),
        ("fit -k 2 -o out", 2, "FILE is required"),
        ("fit in.csv -k 2 -o out --scale [/red]", 2, "[/red]"),
    ],
)
def test_bad_input_gets_one_plain_error_and_no_output(run, tmp_path, line, status, message):
    got, out, err = run(line)
    assert (got, out) == (status, "")
    assert err.startswith("Error: ") and err.count("\n") == 1
    assert message in err
    assert not (tmp_path / "out").exists()


def test_an_earlier_result_is_refused_before_the_search(run, monkeypatch):
    assert run("fit in.csv -k 2 -o out")[0] == run("fit in.csv -k 2 -o out --force")[0] == 0
    monkeypatch.setitem(fit.__globals__, "fit_table", lambda *_, **__: pytest.fail("searched"))
    status, _, err = run("fit in.csv -k 2 -o out")
    assert status == 1 and "--force" in err


def test_names_are_neither_markup_nor_escapes(run, tmp_path):
    (tmp_path / "odd.csv").write_text("[/bold]x,\x1b[2Jy,\x1b[31mz\n1,2,a\n9,8,b\n")
    status, out, _ = run("fit odd.csv -k 2 -o out --encoding utf-8")
    assert status == 0 and "\x1b" not in out
    assert "[/bold]x" in out and r"\x1b[2Jy" in out


def test_demo_writes_only_when_asked_and_can_be_rerun(run, tmp_path):
    status, out, _ = run("demo")
    assert status == 0 and "Sum of squares: 1277.928" in out and "172 wines" in out
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]
    assert run("demo -o out")[0] == run("demo -o out")[0] == 0
    (tmp_path / "out" / "clusters.csv").write_text("someone's own result")
    assert run("demo -o out")[0] == 1


@pytest.mark.parametrize(
    ("is_terminal", "quiet_seconds", "shown"),
    [(True, 0, True), (True, 999, False), (False, 0, False)],
)
def test_the_bar_is_for_long_work_on_a_terminal(monkeypatch, is_terminal, quiet_seconds, shown):
    screen = io.StringIO()
    screen.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(terminal, "QUIET_SECONDS", quiet_seconds)
    monkeypatch.setenv("TERM", "xterm")
    with terminal.watching() as progress:
        for done in (0.1, 0.5) if progress else ():
            progress(done, 614.8)
        if shown:
            progress.timer.join()
    assert ("614.8" in screen.getvalue()) == shown


def test_ctrl_c_writes_the_best_so_far_and_exits_130(run, monkeypatch):
    def interrupted_fit(*arguments, progress, **options):
        def press_ctrl_c(done, inertia):
            if np.isfinite(inertia):
                signal.raise_signal(signal.SIGINT)

        return cardume.fit(*arguments, progress=press_ctrl_c, **options)

    monkeypatch.setitem(fit.__globals__, "fit_table", interrupted_fit)
    pl.DataFrame(np.random.default_rng(0).random((500, 2))).write_csv("wide.csv")
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        status, out, _ = run("fit wide.csv -k 9 -o out")
    finally:
        signal.signal(signal.SIGINT, previous)
    assert status == 130 and "cut short" in out
    assert pl.read_csv("out/clusters.csv")["cluster"].n_unique() == 9


def test_help_loads_no_numerical_library(tmp_path):
    done = python(
        "import sys; from cardume.cli import main; main(['--help']); main(['fit', '--help']);"
        "assert not {'numpy', 'polars', 'numba', 'scipy', 'narwhals'} & set(sys.modules)",
        tmp_path,
    )
    assert done.returncode == 0, done.stderr
    assert "demo" in done.stdout and "--columns" in done.stdout


def test_every_public_name_loads_after_a_bare_import(tmp_path):
    done = python(
        "import sys, cardume; assert 'numpy' not in sys.modules;"
        "cardume.datasets.blobs, cardume.metrics.confusion",
        tmp_path,
    )
    assert done.returncode == 0, done.stderr
    assert all(hasattr(cardume, name) for name in cardume.__all__)


def test_a_saved_model_is_used_without_loading_scikit_learn(run, tmp_path):
    cardume.fit(tmp_path / "in.csv", 2).save(tmp_path / "a")
    done = python(
        "import sys; from cardume.cli import main; assert main(['name', 'a', '1=One']) == 0;"
        "assert main('assign a in.csv -o b'.split()) == 0; assert 'sklearn' not in sys.modules",
        tmp_path,
    )
    assert done.returncode == 0, done.stderr


def test_files_need_neither_pandas_nor_pyarrow(run, tmp_path):
    done = python(
        "import sys\n"
        "class Absent:\n"
        "    def find_spec(name, *_):\n"
        "        if name in ('pandas', 'pyarrow'): raise ModuleNotFoundError(name, name=name)\n"
        "sys.meta_path.insert(0, Absent); from cardume.cli import main;"
        "assert main('fit in.csv -k 2 -o a --format parquet'.split()) == 0;"
        "assert main('fit a/clusters.parquet -k 2 -o b'.split()) == 0; assert main(['demo']) == 0",
        tmp_path,
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("--n-clusters 3", "mean -k?"),
        ("--random-state=1", "mean --seed?"),
        ("--gpu", "mean --device?"),
        ("--columns x y", "expect 'y'. Put commas"),
    ],
)
def test_other_tools_habits_get_the_right_hint(run, words, hint):
    status, _, error = run(f"fit in.csv -o out {words}")
    assert status == 2 and hint in error
