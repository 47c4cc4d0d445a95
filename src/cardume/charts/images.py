"""Charts as image files, drawn without a browser or a network."""

from typing import Any, Literal

lazy import vl_convert


def render(chart: Any, format: Literal["png", "svg"]) -> bytes:
    """Draw an Altair chart. A PNG has two pixels for each of the chart's, to print well."""
    if format not in ("png", "svg"):
        raise ValueError(f"Cannot draw a chart as {format!r}; choose png or svg.")
    spec = chart.to_dict(validate=False)  # The tests check the charts against the schema.
    if format == "png":
        return vl_convert.vegalite_to_png(spec, scale=2, allowed_base_urls=[])
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]).encode()
