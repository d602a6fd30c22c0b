"""Where a passage stands: under which headings, in which list, and in which row and columns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from adapters.contracts.vocabulary import metrics
from domain.text import count_words

MAX_COLUMNS = 20

_FIGURE = re.compile(
    r"(?i)\d ?(?:%|[hmd]\b|min|hour|hr|day|business|working|[小分天个])|[$€£¥] ?\d|^[\d.,]+$"
)
_LEADS_IN = re.compile(r"(?i):$|\b(?:as follows|following [\w ]{1,30}|below)\.$|(?:如下|以下)[^,]{0,12}。$")


@dataclass(frozen=True)
class Passage:
    """A line, a sentence or a table row. Rules match `text`; `quote` is the page's own characters."""

    page: int
    start: int
    quote: str
    text: str
    clause: str | None = None
    """The clause's number. A section that has only a heading has a key that begins with `#`."""
    opens_clause: bool = False
    bulleted: bool = False
    level: int = 0
    """Of a heading that the file marks as one."""
    cells: tuple[str, ...] = ()
    after_gap: bool = False
    header: tuple[str, ...] = ()
    """The heading of each cell."""
    headings: tuple[str, ...] = ()
    """Those that it stands under, from the outermost."""
    lead_in: str = ""
    """The sentence that opens its list or table."""

    @property
    def place(self) -> tuple[int, int]:
        return self.page, self.start

    @property
    def setting(self) -> str:
        """The words that say what it is about, where its own do not."""
        return " ".join([*self.headings[-1:], self.lead_in, *self.header])

    @property
    def is_heading(self) -> bool:
        return len(self.text) <= 70 and not self.text.endswith((".", "。", ";", ","))


def under_headers(lines: Iterator[Passage]) -> Iterator[Passage]:
    """Gives each row its column headings, which may take two rows, or stand on the page before."""
    header: tuple[str, ...] = ()
    above = last_row = Passage(0, 0, "", "")
    for line in lines:
        if cells := line.cells:
            has_figures = any(map(_FIGURE.search, cells))
            fits = len(cells) == len(header) <= MAX_COLUMNS
            turned = fits and line.page == last_row.page + 1 and line.clause == last_row.clause
            follows = (
                above.cells and above.page == line.page and (not line.after_gap or (fits and has_figures))
            )
            if (turned and not has_figures) or not (follows or turned) or (not header and not has_figures):
                header = () if has_figures else cells
            elif (
                fits
                and not (above.header or has_figures)
                and (len(set(header)) < len(header) or all(map(metrics, cells[1:])))
            ):
                header = tuple(
                    " ".join(dict.fromkeys(pair)).strip() for pair in zip(header, cells, strict=True)
                )
            elif fits:
                first = last_row.cells[0] if cells[0] in ("", ":::") and last_row.header else cells[0]
                line = replace(line, cells=(first, *cells[1:]), header=header)
            last_row = line
        yield (above := line)


def in_place(paragraphs: list[list[Passage]]) -> Iterator[Passage]:
    """Gives each passage the headings above it, and the sentence that opens its list."""
    path: list[tuple[int, str]] = []
    lead, count = None, 0
    for paragraph, below in zip(paragraphs, [*paragraphs[1:], None], strict=False):
        first = paragraph[0]
        number = re.match(r"\W*(\d+)[.)、](?!\d)", first.quote)
        is_short = count_words(first.text) <= (6 if first.text.isascii() else 9) and not _FIGURE.search(
            first.text
        )
        heads = first.is_heading and not (first.bulleted or first.cells or _FIGURE.search(first.text))
        heads = heads and (first.opens_clause or (is_short and not first.text[:1].islower()))
        if first.opens_clause:
            is_next = bool(number and int(number[1]) == count + 1)
            is_item = is_next or bool(lead and (first.clause or "").startswith(f"{lead.clause}."))
            heads = heads or (is_short and len(paragraph) > 1 and len(first.text) < 60)
        else:
            over_prose = below and (below[0].cells or below[0].text.endswith((".", "。", ":")))
            is_item = (
                first.bulleted
                or bool(first.cells)
                or not (paragraph[-1].text.endswith((".", "。")) or (heads and over_prose))
            )
        if lead and is_item and not first.level:
            count, heads = count + bool(number), False
        else:
            lead = None
            if first.opens_clause or heads:
                level = first.level or (7 + (first.clause or "").count(".") if first.opens_clause else 12)
                path = [each for each in path if each[0] < level]
                path += [(level, first.text.rstrip(".:")[:200])] if heads or first.level else []
        headings = tuple(text for _, text in path)
        for each in paragraph:
            yield replace(each, headings=headings, lead_in=lead.text[-600:] if lead else "")
        if _LEADS_IN.search(paragraph[-1].text) and not (lead and (first.bulleted or first.opens_clause)):
            lead, count = paragraph[-1], 0


def telling_headings(passages: list[Passage]) -> list[str] | None:
    """For each passage, the outermost heading that none of the others stands under, if each has one."""
    for names in zip(*((*each.headings, each.lead_in) for each in passages), strict=False):
        if len(set(names)) == len(names) and all(0 < len(name) <= 60 for name in names):
            return [name.rstrip(":") for name in names]
    return None
