"""Offer groups of options as the flat keywords of a function."""

import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from difflib import get_close_matches
from functools import wraps
from typing import Any

from cardume.workflow.options.spelling import SYNONYMS, errors_for_caller


def flat_keywords[Returned](function: Callable[..., Returned]) -> Callable[..., Returned]:
    """Replace each parameter that is a dataclass by its fields: in calls, signature and docstring.

    The fields' descriptions take the place of ``{options}`` in the docstring. A parameter that
    starts with an underscore is for the commands, and is not shown. Errors name the keywords too.
    """
    signature = inspect.signature(function)
    groups: dict[str, Any] = {
        name: each.annotation
        for name, each in signature.parameters.items()
        if is_dataclass(each.annotation)
    }
    hidden = {name for name in signature.parameters if name in groups or name.startswith("_")}
    parameters = [each for each in signature.parameters.values() if each.name not in hidden]
    parameters += [
        inspect.Parameter(field.name, inspect.Parameter.KEYWORD_ONLY, default=field.default)
        for group in groups.values()
        for field in fields(group)
    ]
    flat = signature.replace(parameters=parameters)

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Returned:
        for name in keywords.keys() - flat.parameters.keys() - (hidden - groups.keys()):
            close = get_close_matches(SYNONYMS.get(name, name), flat.parameters, n=1)
            hint = "".join(f" Try {each!r}." for each in close)
            if name in ("output", "force", "format"):
                hint = " Files are written by the result's save(folder)."
            raise TypeError(f"{function.__name__}() has no option {name!r}.{hint}")
        for name, group in groups.items():
            given = [field.name for field in fields(group) if field.name in keywords]
            keywords[name] = group(**{each: keywords.pop(each) for each in given})
        with errors_for_caller():
            return function(*arguments, **keywords)

    described = (inspect.cleandoc(group.__doc__).split("--\n")[-1] for group in groups.values())
    call.__doc__ = (inspect.getdoc(function) or "").replace("{options}", "\n".join(described))
    call.__dict__["__signature__"] = flat
    return call
