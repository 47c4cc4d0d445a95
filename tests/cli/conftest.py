import pytest

from cardume.cli import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run a command line in a scratch folder that holds in.csv."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("name,x,y\na,1,2\nb,9,8\nc,1.5,2\n")

    def run(line, *more):
        status = main([*line.split(), *map(str, more)])
        return status, *capsys.readouterr()

    return run
