"""What `fit` and `compare` do with a device. The GPU's own work is tested in tests/gpu."""

import pytest

import cardume
from cardume.cli import main
from cardume.workflow.search import methods


@pytest.fixture
def asked(monkeypatch):
    """Record the device that each estimator is given, and run it on the processor."""
    seen = []
    monkeypatch.setattr(methods, "check_device", lambda device: True)
    for name in "KMeans", "GeneticKMeans", "SOM":

        def make(*arguments, device="cpu", name=name, **settings):
            seen.append((name, device))
            return getattr(cardume, name)(*arguments, **settings)

        monkeypatch.setattr(methods, name, make)
    return seen


@pytest.mark.parametrize(
    "options, name",
    [
        ({}, "GeneticKMeans"),
        ({"method": "kmeans"}, "KMeans"),
        ({"method": "som", "grid": "2x2"}, "SOM"),
    ],
)
def test_the_device_reaches_the_estimator_and_not_the_model(
    asked, customers, tmp_path, options, name
):
    result = cardume.fit(customers(60), 2, device="cuda", **options)
    assert set(asked) == {(name, "cuda")}
    assert "device='cuda'" in result.command
    assert "cuda" not in result.model.save(tmp_path).read_text()


def test_a_comparison_gives_it_to_the_methods_that_can_use_it(asked, customers):
    comparison = cardume.compare(customers(30), 2, seeds=1, device="cuda")
    assert set(asked) == {("GeneticKMeans", "cuda"), ("KMeans", "cuda"), ("SOM", "cpu")}
    assert "Only genetic and kmeans ran on the GPU." in comparison.notes


@pytest.mark.parametrize(
    "option",
    ["--method paper-ga", "--method regions", "--method som", "--geography 0.5", "--min-size 2",
     "--scheduler nowhere"],
)  # fmt: skip
def test_what_cannot_use_a_gpu_is_refused_before_reading(tmp_path, capsys, option):
    assert main(f"fit absent.csv -k 2 --device cuda {option} -o {tmp_path}".split()) == 1
    error = capsys.readouterr().err
    assert "--device cuda" in error and "does not work with" in error


@pytest.mark.parametrize("verb", ["fit", "compare"])
def test_a_missing_extra_is_reported_before_reading(monkeypatch, tmp_path, capsys, verb):
    monkeypatch.setattr("cardume.extras.find_spec", lambda name: None)
    assert main(f"{verb} absent.csv --device cuda -o {tmp_path}".split()) == 1
    assert capsys.readouterr().err.startswith("Error: --device cuda needs torch")
    with pytest.raises(ValueError, match=r"^device='cuda' needs torch.*\[gpu\]"):
        getattr(cardume, verb)("absent.csv", device="cuda")
    with pytest.raises(ValueError, match="`device` is 'gpu'; choose from cpu, cuda"):
        getattr(cardume, verb)("absent.csv", device="gpu")


def test_asking_for_a_gpu_by_that_name_points_to_cuda(tmp_path, capsys):
    assert main(f"fit absent.csv --device GPU -o {tmp_path}".split()) == 2
    error = capsys.readouterr().err
    assert "--device cuda" in error and "cpu" not in error
