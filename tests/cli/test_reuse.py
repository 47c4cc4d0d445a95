import re
import shlex
from pathlib import Path

import polars as pl
import pytest
from python_calamine import CalamineWorkbook

import cardume


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_fit_name_assign_and_refit(run, tmp_path):
    run("fit in.csv -k 2 -o out")
    status, out, _ = run("name out", "2=Big, rare", "1=Small")
    assert status == 0 and "2 Big, rare: 1 row" in out
    assert "There is no cluster '3'" in run("name out 3=x")[2]
    (tmp_path / "new.csv").write_text("Y;X\n8;9\n")
    assert run("assign out new.csv -o placed.csv")[0] == 0
    assert Path("placed.csv").read_text().splitlines() == [
        "Y,X,cluster,cluster_name,distance,unusual",
        '8,9,2,"Big, rare",0.0,false',
    ]
    assert "is the input" in run("assign out new.csv -o new.csv --force")[2]
    assert "already exists" in run("assign out new.csv -o placed.csv")[2]

    (tmp_path / "next.csv").write_text("x,y\n9,8\n9,9\n1,2\n")
    before = contents("out")
    assert run("fit next.csv --like out -o out")[0] == 1
    assert run("fit next.csv --like out -o again")[0] == 0 and contents("out") == before
    assert pl.read_csv("again/clusters.csv")["cluster"].to_list() == [2, 2, 1]


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_a_workbook_has_numbers_and_text_and_replaces_the_other_format(run):
    run("fit in.csv -k 2 -o out")
    for path in Path("out").iterdir():
        if path.name != "clusters.csv":
            path.unlink()
    assert "clusters.csv already exists" in run("fit in.csv -k 2 -o out --format xlsx")[2]
    assert run("fit in.csv -k 2 -o out --format xlsx --force --names", "=1+1,b")[0] == 0
    assert [name for name in contents("out") if name.startswith("clusters")] == ["clusters.xlsx"]
    sheet = CalamineWorkbook.from_path("out/clusters.xlsx").get_sheet_by_index(0)
    assert sheet.to_python()[1] == ["a", 1, 2, 1, "=1+1", 0.978]


def test_an_input_in_another_format_is_not_taken_for_an_earlier_result(run):
    Path("in.csv").rename("clusters.csv")
    assert run("fit clusters.csv -k 2 -o . --format parquet --force")[0] == 0
    assert Path("clusters.csv").exists()


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_fault_in_the_last_file_leaves_the_earlier_result(run, monkeypatch, fault):
    def fail(*_, **__):
        raise fault

    run("fit in.csv -k 2 -o out")
    before = contents("out")
    monkeypatch.setattr(Path, "write_text", fail)
    assert run("fit in.csv -k 3 -o out --format parquet --force")[0] in (1, 130)
    assert contents("out") == before


@pytest.mark.parametrize("command", ["fit", "compare"])
def test_a_map_with_no_places_is_refused_before_the_search(run, monkeypatch, command):
    monkeypatch.setattr(cardume.GeneticKMeans, "fit", lambda *_, **__: pytest.fail("searched"))
    assert "needs to know where" in run(f"{command} in.csv -k 2 -o out --map png")[2]


def test_the_census_page_shows_what_its_command_does(run, shared_data):
    page = (Path(__file__).parents[2] / "docs" / "jobs" / "census.md").read_text("utf-8")
    command = re.search(r"```sh\ncardume (fit .*?)```", page, re.DOTALL)[1]
    census = shared_data / "census" / "leicester_2011.csv"
    words = shlex.split(command.replace("\\\n", " "))
    status, out, _ = run("", *(census if word == census.name else word for word in words))
    assert status == 0
    for line in re.search(r"```text\n(.*?)```", page, re.DOTALL)[1].splitlines():
        assert line == "..." or " ".join(line.split()) in " ".join(out.split())
    fitted = pl.read_csv("oac/clusters.csv")
    assert cardume.load("oac").assign(census)["tier_3"].equals(fitted["tier_3"])
    assert len(pl.read_csv("oac/profiles.csv")) == 8 + 24 + fitted["tier_3"].n_unique()


def test_name_takes_several_pairs_in_one_argument_as_fit_does(run):
    run("fit in.csv -k 2 -o out --no-report")
    assert run("name out", "1=Near, small,2=Far")[0] == 0
    assert cardume.load("out").names == {1: "Near, small", 2: "Far"}


def test_a_table_in_the_models_place_is_not_called_damaged(run):
    run("fit in.csv -k 2 -o out --no-report")
    status, _, error = run("assign in.csv out -o new.csv")
    assert status == 1 and "in.csv is not a Cardume model. Name first the folder" in error
