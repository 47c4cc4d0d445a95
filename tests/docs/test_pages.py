"""Each page's examples run, in order, and print what the page says they do."""

import re
import runpy
import shlex
import shutil
import webbrowser
from contextlib import chdir

import pytest
from manual import PAGES, ROOT, blocks, read

from cardume.cli import main
from cardume.explorer.server import Server

CLUSTER = "tcp://host:8786"
CENSUS = "leicester_2011.csv"
# These need a GPU, or the benchmarks' peers.
ELSEWHERE = "docs/gpu.md", "docs/performance.md"


@pytest.fixture(scope="module")
def towns(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("towns")):
        runpy.run_path(str(ROOT / "examples" / "towns.py"), run_name="__main__")
    return folder


@pytest.fixture(autouse=True)
def brief_explorer(monkeypatch):
    """The explorer opens on a free port, and closes at once."""
    listen = Server.__init__
    monkeypatch.setattr(Server, "__init__", lambda self, answers, _: listen(self, answers, 0))
    monkeypatch.setattr(Server, "serve", lambda self: None)
    monkeypatch.setattr(webbrowser, "open", lambda url: None)


def run_commands(text):
    for line in text.replace("\\\n", " ").splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert program == "cardume" and main(arguments) == 0, line


def check_printed(expected, printed):
    """Spacing and line breaks may differ, and `...` stands for lines left out."""
    rest = " ".join(printed.split())
    for passage in re.split(r"^\.\.\.$", expected, flags=re.MULTILINE):
        passage = " ".join(passage.split())
        assert passage in rest, printed
        rest = rest.partition(passage)[2]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python", "sh") and page not in ELSEWHERE]
)
def test_the_examples_run(page, towns, tmp_path, monkeypatch, capsys, request):
    is_job = page.startswith("docs/jobs/")  # It brings its own data, and each script stands alone.
    if not is_job:
        shutil.copytree(towns, tmp_path, dirs_exist_ok=True)
    if CENSUS in read(page):
        shutil.copy(request.getfixturevalue("shared_data") / "census" / CENSUS, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    names, printed = {}, ""
    for language, text in blocks(page, "python", "sh", "text"):
        if CLUSTER in text:
            text = text.replace(CLUSTER, request.getfixturevalue("scheduler"))
        if language == "text":
            check_printed(text, printed)
        elif language == "sh":
            run_commands(text)
        else:
            exec(compile(text, page, "exec"), {} if is_job else names)
        printed = capsys.readouterr().out
