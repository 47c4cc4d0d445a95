"""Spell the command, or the Python call, that repeats a run."""

import os
import shlex
from collections.abc import Mapping
from dataclasses import fields
from numbers import Real
from pathlib import Path
from typing import Any

from cardume.workflow.options.spelling import flag

PATHS = ("source", "boundaries", "like")


def command(verb: str, source: Any, settings: Mapping[str, Any], *groups: Any) -> str:
    """Defaults are left out, and so are the folders of files, which may be private."""
    given = {"source": source} | {name: each for name, each in settings.items() if each is not None}
    for group in groups:
        for field in fields(group):
            value = getattr(group, field.name)
            if type(value) is not type(field.default) or value != field.default:
                given[field.name] = value
    for name in PATHS:
        if isinstance(path := given.get(name), str | os.PathLike):
            given[name] = Path(path).absolute().name
    if all(_can_be_typed(name, value) for name, value in given.items()):
        file = given.pop("source")
        file = f"./{file}" if file.startswith("-") and file != "-" else file
        words = [word for name, value in given.items() for word in _words(name, value)]
        return shlex.join(["cardume", verb, file, *words, "-o", _unused_folder(given)])
    first = _spelled("table", given.pop("source"))
    rest = [f"{name}={_spelled(name, value)}" for name, value in given.items()]
    return f"cardume.{verb}({', '.join([first, *rest])})"


def _unused_folder(given: Mapping[str, Any]) -> str:
    return "new" if given.get("like") == "out" else "out"


def _can_be_typed(name: str, value: Any) -> bool:
    if name == "rate" and isinstance(value, list):
        return all(isinstance(each, str) for each in value)
    return isinstance(value, str | Real)


def _words(name: str, value: Any) -> list[str]:
    if isinstance(value, list):
        return [word for each in value for word in _words(name, each)]
    if isinstance(value, bool):
        return [flag(name if value else f"no_{name}")]
    option, text = flag(name), str(value)
    text = text.removesuffix(".0") if isinstance(value, float) else text
    return [f"{option}={text}"] if text.startswith("-") else [option, text]


def _spelled(name: str, value: Any) -> str:
    """A literal, or a variable's name for data, which the reader must supply."""
    if isinstance(value, Real) and not isinstance(value, bool):
        return str(value)
    is_data = name in ("table", "truth", "neighbors") and not isinstance(value, str)
    is_literal = isinstance(value, str | bool | list | tuple | dict)
    return repr(value) if is_literal and not is_data else name
