"""The manual's pages, and the code in them."""

import re
import textwrap

from tests.support.shared import ROOT

PAGES = {path.name: path.read_text() for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
_FENCED = re.compile(r"```(\w*)\n(.*?) *```", re.DOTALL)


def blocks(page, *languages):
    return [textwrap.dedent(code) for language, code in _FENCED.findall(PAGES[page]) if language in languages]


def spans(page):
    """What stands in backticks, outside the fenced blocks."""
    return [span.replace("\\|", "|") for span in re.findall("`([^`]+)`", _FENCED.sub("", PAGES[page]))]
