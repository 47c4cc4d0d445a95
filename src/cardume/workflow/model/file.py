"""model.json. Files of format 1 must open in every later version, and mean the same."""

import json
import math
import re
from pathlib import Path
from typing import Any, get_args

import numpy as np

from cardume.workflow.arithmetic.arrays import Floats
from cardume.workflow.columns.norms import SHARES, Norm
from cardume.workflow.model.classification import REFUSALS, Classification, Cluster, Rule
from cardume.workflow.model.naming import checked_name
from cardume.workflow.prepare.transform import Preparation
from cardume.workflow.search.codes import CODE, numbers, parent_of
from cardume.workflow.search.splits import Split

FORMAT = 1
NAME = "model.json"
MOST_BYTES = 2**31


def as_json(model: Classification) -> str:
    content = {
        "format": FORMAT,
        "method": model.method,
        "rule": model.rule,
        "tiers": model.tiers,
        "clusters": [cluster._asdict() for cluster in model.clusters],
        "preparation": model.preparation.to_json(),
        "splits": [vars(split) for split in model.splits],
        "norms": [norm._asdict() for norm in model.norms],
        "ids": model.ids,
        "coordinates": model.coordinates,
        "crs": model.crs,
    }
    return _laid_out(content, "") + "\n"


def model_path(folder: Any) -> Path:
    """Take a result's folder, or the file itself."""
    path = Path(folder).expanduser().absolute()
    if not path.exists():
        raise FileNotFoundError(f"There is no folder {path}. Give one that `cardume fit` wrote.")
    if path.is_dir() and not (path / NAME).is_file():
        raise FileNotFoundError(f"{path} has no {NAME}. Give a folder that `cardume fit` wrote.")
    return path / NAME if path.is_dir() else path


def read_model(path: Path) -> Classification:
    try:
        _require(path.stat().st_size <= MOST_BYTES, "it is over 2 GB")
        content = json.loads(path.read_bytes(), parse_constant=_finite, parse_float=_finite)
        _require(isinstance(content, dict), "it holds no named entries")
        if (version := _whole(content["format"], "format", 1)) == FORMAT:
            return _classification(content)
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
    except RecursionError:
        problem = "it is nested too deeply"
    else:
        raise ValueError(
            f"{path} is of format {version}, from a newer Cardume; this one reads format "
            f"{FORMAT}. Upgrade Cardume."
        )
    if path.suffix.lower() != ".json":
        raise ValueError(f"{path} is not a Cardume model. Name first the folder that fit wrote.")
    raise ValueError(
        f"{path} is damaged or is not a Cardume model ({problem}). Restore it, or fit again."
    )


def _classification(content: dict[str, Any]) -> Classification:
    _require(content["rule"] in get_args(Rule), "its rule is unknown")
    preparation = Preparation.from_json(content["preparation"])
    norms = [_norm(each) for each in content["norms"]]
    columns = [norm.column for norm in norms]
    features = [each.name for each in preparation.features]
    _require(columns == features, "its norms are not those of its columns")
    coordinates, crs = content["coordinates"], content["crs"]
    _require(coordinates is None or len(coordinates) == 2, "coordinates must name two columns")
    clusters = [_cluster(each, columns) for each in content["clusters"]]
    model = Classification(
        method=_text(content["method"], "method"),
        rule=content["rule"],
        tiers=[_whole(count, "tiers", 1) for count in content["tiers"]],
        clusters=sorted(clusters, key=lambda each: (len(n := numbers(each.code)), n)),
        preparation=preparation,
        splits=[_split(each, len(columns)) for each in content["splits"]],
        norms=norms,
        ids=[_text(name, "ids") for name in content["ids"]],
        coordinates=coordinates and [_text(name, "coordinates") for name in coordinates],
        crs=None if crs is None else _text(crs, "crs"),
    )
    _check_tree(model)
    return model


def _check_tree(model: Classification) -> None:
    codes = [cluster.code for cluster in model.clusters]
    _require(len(set(codes)) == len(codes) > 0, "each cluster must have a code of its own")
    depths = {code: len(numbers(code)) for code in codes}
    parents = {"", *(code for code in codes if depths[code] < len(model.tiers))}
    is_tree = {parent_of(code) for code in codes} == parents
    _require(is_tree and len(model.tiers) > 0, "its clusters do not fit its tiers")
    places = [each.place for each in model.clusters if each.place is not None]
    places += [each.places[0].tolist() for each in model.splits if each.places is not None]
    _require(len({len(place) for place in places}) <= 1, "its places differ in their axes")
    if model.rule in REFUSALS:
        return
    waiting, reached = {""}, set()
    for split in model.splits:
        _require(depths.keys() >= set(split.codes), "a split names an unknown cluster")
        parent, *others = {parent_of(code) for code in split.codes}
        _require(parent in waiting and not others, "its splits do not follow its tiers")
        waiting.remove(parent)
        waiting |= parents.intersection(split.codes)
        reached |= set(split.codes)
    _require(reached == set(codes), "a cluster has no center")
    last = model.tier(len(model.tiers) - 1)
    _require(all(each.reach is not None for each in last), "a cluster has no reach")


def _cluster(entry: dict[str, Any], columns: list[str]) -> Cluster:
    code, color, center = _text(entry["code"], "code"), entry["color"], entry["center"]
    _require(CODE.fullmatch(code), f"{code[:20]!r} is no cluster's code")
    _require(re.fullmatch("#[0-9a-fA-F]{6}", _text(color, "color")), "a color is not like #0072b2")
    _require(list(center) == columns, f"the center of {code} has other columns")
    _array([value for value in center.values() if value is not None], "center", None)
    place, reach = entry["place"], entry["reach"]
    return Cluster(
        code,
        None if entry["name"] is None else checked_name(entry["name"]),
        color,
        _whole(entry["size"], "size", 1),
        center,
        None if place is None else _array(place, "place", None).tolist(),
        None if reach is None else _amount(reach, "reach"),
    )


def _split(entry: dict[str, Any], width: int) -> Split:
    codes = [_text(code, "codes") for code in entry["codes"]]
    centers = _array(entry["centers"], "centers", len(codes), width)
    places, blend, window = entry["places"], entry["blend"], entry["window"]
    if places is None:
        _require(blend is None and window is None, "a split has no places")
        return Split(codes, centers)
    places = _array(places, "places", len(codes), None)
    _require(places.shape[1] in (2, 3), "places must have two or three axes")
    if window is None:
        return Split(codes, centers, places, blend=_array(blend, "blend", 2))
    length, steps = window
    window = _whole(length, "window", 1), _whole(steps, "window", 0)
    return Split(codes, centers, places, window=window)


def _norm(entry: dict[str, Any]) -> Norm:
    return Norm(
        _text(entry["column"], "column"),
        float(_array(entry["mean"], "mean")),
        _amount(entry["deviation"], "deviation"),
        _amount(entry["blank"], "blank", 1),
        _array(entry["quantiles"], "quantiles", len(SHARES)).tolist(),
        _array(entry["below"], "below", 2 * len(SHARES)).tolist(),
    )


def _array(value: Any, name: str, *shape: int | None) -> Floats:
    """None in the shape allows any length."""
    array = np.array(value)
    _require(array.dtype.kind in "if", f"{name} must hold numbers")
    is_right = array.ndim == len(shape) and all(
        wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
    )
    _require(is_right, f"{name} has too many or too few numbers")
    return array.astype(np.float64)


def _amount(value: Any, name: str, most: float = math.inf) -> float:
    _require(0 <= _array(value, name) <= most, f"{name} is out of range")
    return float(value)


def _whole(value: Any, name: str, least: int) -> int:
    _require(type(value) is int and least <= value < 2**62, f"{name} is {str(value)[:20]!r}")
    return value


def _text(value: Any, name: str) -> str:
    _require(isinstance(value, str), f"{name} must be text")
    return value


def _finite(text: str) -> float:
    _require(math.isfinite(number := float(text)), f"{text[:20]} is not a finite number")
    return number


def _require(condition: Any, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def _laid_out(value: Any, margin: str) -> str:
    """JSON with a line for each entry, but for lists of plain values, which share one."""
    value, inner = value.tolist() if isinstance(value, np.ndarray) else value, margin + "  "
    if isinstance(value, dict) and value:
        lines = [f"{_laid_out(key, '')}: {_laid_out(each, inner)}" for key, each in value.items()]
    elif isinstance(value, list) and value and isinstance(value[0], dict | list):
        lines = [_laid_out(each, inner) for each in value]
    else:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return f"{opening}\n{inner}" + f",\n{inner}".join(lines) + f"\n{margin}{closing}"
