import re

import pytest

from tests.docs.pages import DOCS, INDEX, PAGES, prose
from tests.support.shared import ROOT

FOLDERS = "domain|projections|application|adapters|api|tests|benchmarks"
FOR_DEVELOPERS = {"architecture.md", "development.md"}


def links(page):
    """Each as its file and its anchor, either of which may be empty."""
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))


def anchors(path):
    headings = re.findall("^#+ (.*)", path.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_and_paths_lead_somewhere(page):
    here = DOCS / page
    linked = [(here.parent / file if file else here, anchor) for file, anchor in links(page)]
    named = [ROOT / path for path in re.findall(rf"`((?:{FOLDERS}|deploy)/[\w./-]*)`", PAGES[page])]
    assert [path for path in [*dict(linked), *named] if not path.exists()] == []
    assert [(path.name, anchor) for path, anchor in linked if anchor and anchor not in anchors(path)] == []


def test_index_lists_every_page_and_the_readme_leads_to_it():
    assert set(PAGES) - {file for file, _ in links(INDEX)} == {INDEX, "../README.md"}
    assert (f"docs/{INDEX}", "") in links("../README.md")


def test_only_the_pages_for_developers_name_a_source_path():
    path = re.compile(rf"(?<![\w/.-])(?:\.\./)?(?:{FOLDERS})/(?!json)[\w./-]+")
    assert {page for page, text in PAGES.items() if path.search(text)} <= FOR_DEVELOPERS
