"""Where a passage stands: under which headings, in which list, and in which row and columns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from adapters.contracts.scope import name_in, plans_in
from adapters.contracts.vocabulary import leading_priority, metrics
from domain.text import count_words

Place = tuple[int, int]
"""A page, and an offset in it."""

MAX_COLUMNS = 20

FIGURE = re.compile(
    r"(?i)\d ?(?:%|[hmd]\b|min|hour|hr|day|business|working|office|calendar|[小分天个])|[$€£¥] ?\d|^[\d.,]+$"
    r"|: [a-z ]{0,20}\b(?:minute|hour|day)s?$"
)
_LEADS_IN = re.compile(r"(?i):$|\b(?:as follows|following [\w ]{1,30}|below)\.$|(?:如下|以下)[^,]{0,12}。$")
_POINTS = re.compile(r"(?i):$|\b(?:follow(?:s|ing)|below(?! \d)|table)\b|如下|以下")
_NO_HEADING = re.compile(
    r"[a-z]|(?:Definition|Description|Example|Impact|Availability|Hours|Coverage|Channel)s?: ."
)
_ENDS_A_NAME = re.compile(r"(?i)(?: priority| severity| issues?| incidents?)?(?:$|:| [-–—(])")
_PROSE, _CAPTION = -2, -1
_GUESSED = 12
"""The level of a short line that is taken for a heading. The label of a single value is one deeper."""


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
    indent: int = 0
    outline: tuple[str, ...] = ()
    """Its headings, and then the lead-ins, captions and outer items that it stands under."""
    marked: tuple[str, ...] = ()
    """Those of its headings that the file marks or numbers as such."""

    @property
    def place(self) -> Place:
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
    label = ""
    above = last_row = Passage(0, 0, "", "")
    for line in lines:
        if cells := line.cells:
            has_figures = any(FIGURE.search(_bare(each)) for each in cells)
            # A heading may name a plan by the uptime that it has.
            if not (above.cells or FIGURE.search(cells[0])) and cells[2:]:
                has_figures = has_figures and not all(re.fullmatch(r"9[\d.]+ ?%", each) for each in cells[1:])
            fits = len(cells) == len(header) <= MAX_COLUMNS
            turned = fits and line.page == last_row.page + 1 and line.clause == last_row.clause
            is_next = above.cells and above.page == line.page
            follows = is_next and (not line.after_gap or (fits and has_figures))
            is_spanned = len(set(header)) < len(header) or (not has_figures and all(map(metrics, cells[1:])))
            if (turned and not has_figures) or not (follows or turned) or (not header and not has_figures):
                label, header = label if cells == header and turned else "", () if has_figures else cells
            elif fits and is_spanned and not (above.header or has_figures):
                header = tuple(" ".join(dict.fromkeys(n)).strip() for n in zip(header, cells, strict=True))
            elif fits:
                first = label if cells[0] in ("", ":::") else cells[0]
                label = first
                line = replace(line, cells=(first, *cells[1:]), header=header)
            last_row = line
        yield (above := line)


def in_place(paragraphs: list[list[Passage]]) -> Iterator[Passage]:
    """Gives each passage the headings above it, and the sentence that opens its list."""
    path: list[tuple[int, str]] = []
    lead, count, is_graded = None, 0, False
    parents: list[tuple[int, str]] = []
    for paragraph, below in zip(paragraphs, [*paragraphs[1:], None], strict=False):
        first = paragraph[0]
        number = re.match(r"\W*(\d+)[.)、](?!\d)", first.quote)
        is_short = _is_short(first.text)
        heads = first.is_heading and not (first.bulleted or first.cells or FIGURE.search(_bare(first.text)))
        heads = heads and (first.opens_clause or (is_short and not _NO_HEADING.match(first.text)))
        if first.opens_clause:
            is_next = bool(number and int(number[1]) == count + 1)
            is_item = is_next or bool(lead and (first.clause or "").startswith(f"{lead.clause}."))
            heads = heads or (is_short and len(paragraph) > 1 and len(first.text) < 60)
        else:
            over_prose = below and (below[0].cells or below[0].text.endswith((".", "。", ":")))
            is_prose = paragraph[-1].text.endswith((".", "。")) or (heads and over_prose)
            is_item = first.bulleted or bool(first.cells) or not is_prose
        if (still_open := _still_open(path, first.text)) != path:
            path = still_open
            heads = heads or not (first.bulleted or first.cells or FIGURE.search(first.text))
        # The line under a bare "HIGH" describes it, and does not take its place.
        was_graded, is_graded = is_graded, _is_a_bare_priority(first)
        describes = was_graded and not (is_graded or first.level or _names_a_clock(first.text))
        heads = heads and not describes
        if lead and is_item and not first.level:
            count, heads = count + bool(number), False
        else:
            lead = None
            if first.opens_clause or heads:
                level = _level(first, below[0] if below else None)
                path = [each for each in path if each[0] < level]
                path += (
                    [(level, first.text.rstrip(".:")[:200])] if first.text and (heads or first.level) else []
                )
        headings = tuple(text for _, text in path)
        rank = max(_rank(paragraph), 0) if describes else _rank(paragraph)
        parents = (
            [] if heads or first.level else [p for p in parents if p[0] < rank + bool(first.cells and lead)]
        )
        outline = (*headings, *(text for _, text in parents))
        marked = tuple(text for level, text in path if level < _GUESSED)
        for each in paragraph:
            lead_in = lead.text[-600:] if lead else ""
            yield replace(each, headings=headings, lead_in=lead_in, outline=outline, marked=marked)
            if each is first and paragraph[1:] and not heads and _is_a_caption(first.text):
                outline = (*outline, first.text[:200])
        if not (heads or first.level or first.cells):
            is_parent = first.bulleted or first.opens_clause or rank == _CAPTION
            parents += [(rank, first.text[:200])] if is_parent else []
            if (paragraph[1:] or not is_parent) and _POINTS.search(last := paragraph[-1].text):
                parents.append((rank, last[-600:]))
        if _LEADS_IN.search(paragraph[-1].text) and not (lead and (first.bulleted or first.opens_clause)):
            lead, count = paragraph[-1], 0


def _bare(text: str) -> str:
    """Less its brackets, in which a heading may give a plan's price."""
    return re.sub(r"(?<=\w) \([^()]*\)", "", text)


def _level(heading: Passage, below: Passage | None) -> int:
    if heading.level or heading.opens_clause:
        return heading.level or 7 + (heading.clause or "").count(".")
    is_short = below and below.is_heading and not (below.cells or below.bulleted)
    over_a_value = below and is_short and re.match(r"\D{0,9}\d", below.text)
    return _GUESSED + bool(over_a_value and not (leading_priority(heading.text) or plans_in(heading.text)))


def _priority_named(text: str) -> str | None:
    """Where it opens the text as a name, and not as a word of a description. "Standard" may be a plan."""
    if text.startswith("Standard") or not (graded := leading_priority(text)):
        return None
    mention, is_coded = graded
    return mention.name if is_coded or _ENDS_A_NAME.match(text, mention.end) else None


def _is_a_bare_priority(line: Passage) -> bool:
    return not (line.cells or line.bulleted) and _is_short(line.text) and bool(_priority_named(line.text))


def _names_a_clock(text: str) -> bool:
    return bool(metrics(text)) and not name_in(text)


def _still_open(path: list[tuple[int, str]], line: str) -> list[tuple[int, str]]:
    """However long a priority's line is, it ends the unmarked section of the priority before it."""
    if not (named := _priority_named(line)):
        return path
    return list(takewhile(lambda one: one[0] < _GUESSED or _priority_named(one[1]) in (None, named), path))


def _is_short(text: str) -> bool:
    return count_words(text := _bare(text)) <= (6 if text.isascii() else 9) and not FIGURE.search(text)


def _is_a_caption(text: str) -> bool:
    is_short = _is_short(text) and not re.search(r":.", text)
    named = re.sub(r"^(?:\W|For |An? )+", "", text)
    is_a_sentence = named == text and text.endswith(".")
    is_graded = _priority_named(named) if is_a_sentence else leading_priority(named)
    return is_short or bool(is_graded and not FIGURE.search(re.split(r":| [-–—] ", text)[0]))


def _rank(paragraph: list[Passage]) -> int:
    """A paragraph stands under the earlier ones of lower rank: prose, captions, and items by their indent."""
    first = paragraph[0]
    if first.bulleted or first.opens_clause or first.indent > 1:
        return first.indent
    if _is_a_caption(first.text) and (leading_priority(first.text) or not first.text.endswith(".")):
        return 0 if first.cells else _CAPTION
    return 0 if first.cells or re.match(r"[^:]{1,40}:.", first.text) else _PROSE
