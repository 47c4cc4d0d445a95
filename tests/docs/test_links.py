import re

import pytest
from manual import FENCE, PAGES, ROOT, read


def prose(page):
    return FENCE.sub("", read(page))


def links(page):
    """The file and the anchor of each link and picture within the repository."""
    for target in re.findall(r'(?:\]\(|src=")([^)"]+)', prose(page)):
        if "://" not in target:
            file, _, anchor = target.partition("#")
            yield ((ROOT / page).parent / file).resolve() if file else ROOT / page, anchor


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert not broken


def test_the_readme_lists_every_page():
    listed = {file for file, _ in links("README.md")}
    assert [page for page in PAGES if ROOT / page not in listed] == ["README.md"]


def test_every_picture_is_shown():
    shown = {file for page in PAGES for file, _ in links(page)}
    assert {*ROOT.glob("docs/**/*.png"), *ROOT.glob("docs/**/*.svg")} <= shown
