"""How options are spelled in messages: --min-size 9 in a terminal, and min_size=9 in Python.

Messages are written once, with flags. The public functions respell them on the way out, unless a
command is running. The estimators write theirs with keywords, which become flags on the way in.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import fields, is_dataclass
from typing import Any, get_args

from cardume.io.options import FileOptions
from cardume.workflow.options import groups
from cardume.workflow.options.columns import ColumnOptions

is_command = ContextVar("is_command", default=False)

_GROUPS: list[Any] = [ColumnOptions, FileOptions, *filter(is_dataclass, vars(groups).values())]
_TYPES: dict[str, Any] = {field.name: field.type for each in _GROUPS for field in fields(each)}
_TYPES |= {"k": int, "k_max": int, "seeds": int, "truth": str, "force": bool}
_TYPES |= {"format": groups.Format, "map": groups.Image, "charts": groups.Image}

# What other tools call our options. A look-alike spelling would mislead for these.
SYNONYMS = {"n_clusters": "k", "clusters": "k", "random_state": "seed", "n_jobs": "jobs"}
SYNONYMS |= {"gpu": "device", "cuda": "device", "exclude": "columns", "features": "columns"}

_QUOTED = r"""(?:'[^']*'|"[^"]*")+"""
# Quoted text is the user's own, and matches first so that it is passed over.
_FLAG = re.compile(
    rf"(?<![\w-])(?:{_QUOTED}|(?P<flag>-k|--[a-z]+(?:-[a-z]+)*)(?![\w-])"
    rf"(?: (?P<next>{_QUOTED}|(?![-(])\S*[^\s.,:;?]))?)"
)
_KEYWORD = re.compile(
    r"""\b(\w+)=['"]([\w-]+)['"]"""
    r"|(?<!\S)(n_clusters|min_size|max_size|balance|effort)(?![\w/-]|\.\w)"  # Not within a path.
)


def flag(name: str) -> str:
    """An option as it is typed."""
    return "-k" if name in ("k", "n_clusters") else "--" + name.replace("_", "-")


def quoted(text: str) -> str:
    """A value that can be pasted into a shell or into Python."""
    return "'" + text.replace("'", """'"'"'""") + "'"


def with_flags(message: str) -> str:
    """Respell an estimator's message.

    Examples
    --------
    >>> with_flags("Change n_clusters or min_size, or use islands='link'.")
    'Change -k or --min-size, or use --islands link.'
    """

    def respell(found: re.Match[str]) -> str:
        name, value, alone = found.groups()
        return flag(alone) if alone else f"{flag(name)} {value}" if name in _TYPES else found[0]

    return _KEYWORD.sub(respell, message)


def for_caller(message: str) -> str:
    """Respell a message for Python, unless a command is running.

    Examples
    --------
    >>> for_caller("Use --method som, -k 4 or --no-header, and raise --k-max.")
    "Use method='som', k=4 or header=False, and raise `k_max`."
    """
    return message if is_command.get() else _FLAG.sub(_as_keyword, message)


@contextmanager
def errors_for_caller() -> Iterator[None]:
    """Do so for any error about the input. This also serves as a decorator."""
    try:
        yield
    except (ValueError, OSError) as error:
        if error.args == (str(error),):
            error.args = (for_caller(str(error)),)
        raise


def _as_keyword(found: re.Match[str]) -> str:
    typed, word = found["flag"] or "", found["next"] or ""
    name = typed.removeprefix("--no-").lstrip("-").replace("-", "_")
    if name not in _TYPES:
        return found[0]
    kind, rest = _TYPES[name], f" {word}" * bool(word)
    if bool in (kind, *get_args(kind)):
        return f"{name}={not typed.startswith('--no-')}{rest}"
    if word.startswith(("'", '"')) or word.replace(".", "", 1).isdigit():
        return f"{name}={word}"
    # A plain word goes on with the sentence, unless it is one of the option's choices.
    if word and (not word.isalpha() or repr(word) in repr(kind)):
        return f"{name}={word!r}"
    return f"`{name}`{rest}"
