"""The headers and footers of a document's pages."""

import re
from collections import Counter
from collections.abc import Sequence

_PAGE_NUMBER = re.compile(
    r"(?im)\bpage \d+(?: ?(?:of|/) ?\d+)?|(?:^|\s)\d+ ?/ ?\d+$|^\W*\d{1,3}\W*$|第 ?\d+ ?页"
)
_DEPTH = 2
"""The lines at each edge of a page that may be one."""


def running_lines(pages: Sequence[Sequence[str]]) -> set[tuple[int, int]]:
    """By page and line, what most pages repeat at an edge, but for the page's number."""
    numbered = ([*enumerate(page)] for page in pages)
    edges = [{n: _PAGE_NUMBER.sub("#", line) for n, line in one[:_DEPTH] + one[-_DEPTH:]} for one in numbered]
    seen = Counter(line for page in edges for line in set(page.values()) if line)
    least = max(2, sum(map(bool, pages)) / 2)
    return {(p, n) for p, page in enumerate(edges) for n, line in page.items() if seen[line] >= least}
