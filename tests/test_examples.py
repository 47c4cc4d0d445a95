import runpy
from pathlib import Path

import pytest

pytest.importorskip("matplotlib")
main = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "paper.py"))["main"]


def test_the_papers_experiments_run(shared_data, tmp_path, capsys):
    election = shared_data / "portugal" / "municipalities_2009.csv"
    main([str(election), "--seeds", "1", "--generations", "50", "-o", str(tmp_path)])
    assert "| election, k = 5 | centers | 614.8 |" in capsys.readouterr().out
    assert len(list(tmp_path.glob("*.png"))) == 3


def test_a_file_without_percentages_is_refused(tmp_path, capsys):
    (tmp_path / "in.csv").write_text("a,b\n1,2\n")
    with pytest.raises(SystemExit):
        main([str(tmp_path / "in.csv")])
    assert "*_pct columns" in capsys.readouterr().err
