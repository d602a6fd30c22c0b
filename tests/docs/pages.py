"""The manual's pages, and the code in them."""

import re
import textwrap

from tests.support.shared import ROOT

DOCS = ROOT / "docs"
INDEX = "README.md"
PAGES = {path.name: path.read_text() for path in sorted(DOCS.glob("*.md"))}
PAGES["../README.md"] = (ROOT / "README.md").read_text()
_FENCED = re.compile(r"```(\w*)\n(.*?) *```", re.DOTALL)


def blocks(page, *languages):
    return [textwrap.dedent(code) for language, code in _FENCED.findall(PAGES[page]) if language in languages]


def prose(page):
    return _FENCED.sub("", PAGES[page])


def spans(page):
    """What stands in backticks, outside the fenced blocks."""
    return [span.replace("\\|", "|") for span in re.findall("`([^`]+)`", prose(page))]
