"""The optional packages, and what to say when they are missing."""

from importlib.util import find_spec

# Each extra's modules, and the packages that hold them.
_EXTRAS = {
    "dask": (("dask", "distributed"), '"dask[array,dataframe,distributed]"'),
    "gpu": (("torch", "triton"), "torch triton"),
}


def check_extra(extra: str, needed_by: str, otherwise: str = "") -> None:
    modules, packages = _EXTRAS[extra]
    if missing := [module for module in modules if not find_spec(module)]:
        raise ValueError(
            f"{needed_by} needs {' and '.join(missing)}, from the extra [{extra}]. Run pip install "
            f'{packages}, or in a clone of Cardume pip install ".[{extra}]".{otherwise}'
        )
