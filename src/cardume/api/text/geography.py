"""What geography did to a result, in words."""

from cardume.api.facts.geography import Geography
from cardume.geo.islands import Link
from cardume.workflow.arithmetic.figures import counted, percent
from cardume.workflow.prepare.source import Source
from cardume.workflow.search.running import Baseline

MOST_LINKS_SHOWN = 12


def describe(found: Geography, explained: float, source: Source, is_regions: bool) -> list[str]:
    texts = []
    if found.agreement is not None:
        text = f"Neighbors in the same cluster: {percent(found.agreement)} of pairs"
        texts.append(text + f"; boundaries cut {percent(1 - found.agreement)}" * is_regions + ".")
    if found.baseline:
        texts.append(_tradeoff(found.baseline, explained, found.agreement))
    if found.links:
        shown = "; ".join(_link(link, source) for link in found.links[:MOST_LINKS_SHOWN])
        hidden = len(found.links) - MOST_LINKS_SHOWN
        more = f"; and {hidden:,} more" * (hidden > 0)
        texts.append(f"Islands joined by {counted(len(found.links), 'ferry link')}: {shown}{more}.")
    return texts


def _tradeoff(baseline: Baseline, explained: float, agreeing: float | None) -> str:
    text = (
        f"Geography costs {_change(baseline.variance_explained, explained, 'variance explained')}"
    )
    if agreeing is not None and baseline.neighbor_agreement is not None:
        text += (
            f" and buys {_change(agreeing, baseline.neighbor_agreement, 'neighbors that agree')}"
        )
    return text + ", compared with a quick search without it."


def _change(high: float, low: float, what: str) -> str:
    return f"{100 * (high - low):z.1f} points of {what} ({percent(high)} against {percent(low)})"


def _link(link: Link, source: Source) -> str:
    crs = source.places_for("A link").crs
    if crs is None:
        length = f"{link.distance:.3g} map units"
    else:
        unit = 1 if crs.is_geographic else crs.axis_info[0].unit_conversion_factor
        meters = link.distance * unit
        length = f"{meters / 1000:,.1f} km" if meters >= 1000 else f"{meters:.0f} m"
    return f"{source.name_row(link.row)} to {source.name_row(link.other)} ({length})"
