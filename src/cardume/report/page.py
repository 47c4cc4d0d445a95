"""Turn a report's contents into HTML."""

import base64
import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from altair.utils.schemapi import debug_mode

from cardume.charts.parts import styled
from cardume.report.bundle import vega_bundle
from cardume.report.contents import Contents, Figure

HERE = Path(__file__).parent


def render(contents: Contents) -> str:
    """Write the page. The same contents always give the same text."""
    scripts = [vega_bundle(), (HERE / "page.js").read_text("utf-8")]
    digests = (base64.b64encode(hashlib.sha256(each.encode()).digest()) for each in scripts)
    page = _template().render(
        page=contents,
        spec=_spec,
        scripts=scripts,
        allowed=" ".join(f"'sha256-{each.decode()}'" for each in digests),
    )
    # A file's name may hold bytes that are not text.
    return page.encode(errors="replace").decode()


@cache
def _template() -> jinja2.Template:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    ).get_template("page.html")


def _spec(figure: Figure) -> dict[str, Any]:
    with debug_mode(False):  # The tests check the charts against the schema.
        return styled(figure.chart).to_dict(validate=False)
