"""Cuts pages into lines and sentences that remember their page, clause and exact words."""

import html
import re
import unicodedata
from bisect import bisect
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from domain.text import sentence_ends

MAX_PASSAGE = 2_000
"""Longer sentences and table rows are not read, which bounds the work of every pattern."""

_MARKUP = re.compile(r"</?[a-zA-Z][^<>]{0,200}>|\*\*|__|`|\\(?=[-*_|.$])")
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{1,300}\)")
_BLANK = re.compile(r"\[[^\[\]]{0,120}\]|\{\{[^{}]{0,120}\}\}|<<[^<>]{0,120}>>|_{3,}")
_CLAUSE = re.compile(
    r"(?:(?:Section|SECTION|Article|ARTICLE|Clause|CLAUSE|§) ?(\d{1,2}[A-Z]?(?:\.\d{1,2}){0,3})[.:)]?"
    r"|(\d{1,2}[A-Z]?(?:\.\d{1,2}){1,3})[.、]?|([A-Z]\.\d{1,2})|(\d{1,2})[.、)])"
    r"(?: [-–—])?(?: (?=[A-Z\"(])|$| ?(?=(?!小时|分钟|个|天|万|元|年|月|日)[一-鿿]))"
    r"|(第[一二三四五六七八九十\d]{1,4}[条章节]) ?|([一二三四五六七八九十]{1,3})、"
    r"|((?:EXHIBIT|SCHEDULE|APPENDIX|ANNEX|Exhibit|Schedule|Appendix|Annex) [A-Z\d]{1,2})(?:$|:| [-–—A-Z])"
)
_FOOTNOTE = re.compile(r"(?:\[\^?(\d{1,2})\]:? ?|([¹²³⁴⁵⁶⁷⁸⁹]) ?|(\d{1,2}) (?=[A-Z][a-z].{50}))")
_BULLET = re.compile(
    r"(?:[-*+] |[•·▪◦●■\x7f\uf0b7] ?|\((?:[a-z]|[ivx]{1,4}|[一二三四五六七八九十])\) ?"
    r"|\(\d{1,2}\)(?! ?(?i:minute|hour|day|week|month|year|business|working|calendar)|$) ?|[a-z][.)] )"
)
_LABEL = re.compile(r"[A-Z][\w .'/()-]{1,40}:|[一-鿿()]{2,12}:|\"[A-Z][^\"]{1,40}\" (?:means|shall mean|is)")
_TITLE = re.compile(r"[A-Z][a-zA-Z]{1,20}(?: [a-zA-Z&]{1,20}){0,3}")
_UNFINISHED = re.compile(
    r"(?:,|\b(?:and|or|of|to|the|a|an|for|within|in|by|with|at|on|is|are|from|than|be|each|per|Section))$"
)
_OPENING = re.compile(r"\s+(?=[A-Z\"“(<*])")
_ABBREVIATION = re.compile(
    r"\b(?:Inc|Ltd|Co|Corp|Pte|Pty|No|Ref|Sev|Mr|Ms|Dr|St|Sec|Max|e\.g|i\.e|[A-Z]\.[A-Z])$"
)
_PUNCTUATION = str.maketrans(
    {"“": '"', "”": '"', "‘": "'", "’": "'", "‑": "-", "ı": "i", "İ": "I", "\u00ad": "", "\ufeff": ""}
)


def plain(raw: str) -> str:
    """Text for matching: no markup, one kind of space and quotation mark, ASCII for full-width forms."""
    # A raised footnote mark would otherwise become one more digit of the number before it.
    text = re.sub(
        r"[¹²³⁴⁵⁶⁷⁸⁹]|\[\^\d{1,2}\]:?|(?:^|(?<=[\w.%]))\[\d{1,2}\](?!%| ?(?:h|min|day))|<sup>\d\d?</sup>",
        "",
        raw,
    )
    # What a template leaves to be filled in is no term, even where it suggests a figure.
    text = re.sub(r"(\d?) ?½", lambda half: f"{half[1] or ' 0'}.5", text)
    text = _BLANK.sub("[]", _LINK.sub(r"\1", text))
    text = html.unescape(_MARKUP.sub(lambda tag: " " if tag[0][:3].lower() in ("<br", "<li") else "", text))
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_PUNCTUATION).split())
    return re.sub(r"(?<=[一-鿿]) (?=[一-鿿])", "", text)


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

    @property
    def cells(self) -> list[str] | None:
        """The cells of a row whose columns are still told apart, by bars or tabs."""
        row = self.quote
        if "|" in row:
            return [plain(cell) for cell in row.removeprefix("|").removesuffix("|").split("|")]
        if "\t" in row and not (self.opens_clause or self.bulleted):
            return [plain(cell) for cell in row.split("\t")]
        return None

    @property
    def is_heading(self) -> bool:
        return len(self.text) <= 70 and not self.text.endswith((".", "。", ";", ","))


@dataclass(frozen=True)
class Document:
    pages: Sequence[str]
    lines: list[Passage]
    sentences: list[Passage]

    @classmethod
    def of(cls, pages: Sequence[str]) -> Self:
        return cls._from_lines(pages, list(_lines(pages)))

    def without(self, places: Collection[tuple[int, int]]) -> Self:
        """The document less the lines that begin at these pages and offsets."""
        kept = [line for line in self.lines if (line.page, line.start) not in places]
        return self._from_lines(self.pages, kept) if places else self

    @classmethod
    def _from_lines(cls, pages: Sequence[str], lines: list[Passage]) -> Self:
        document = cls(pages, lines, [])
        for paragraph in _paragraphs(document):
            document.sentences.extend(_sentences(document, paragraph))
        return document

    def after(self, sentence: Passage, count: int) -> list[Passage]:
        place = bisect(
            self.sentences, (sentence.page, sentence.start), key=lambda each: (each.page, each.start)
        )
        return self.sentences[place : place + count]

    def span(self, passages: Sequence[Passage]) -> Passage:
        """Neighbouring passages as one. The quotation stops at the end of the first one's page."""
        first = passages[0]
        last = [passage for passage in passages if passage.page == first.page][-1]
        quote = self.pages[first.page - 1][first.start : last.start + len(last.quote)]
        text = " ".join(passage.text for passage in passages)
        return Passage(first.page, first.start, quote, text, first.clause, first.opens_clause, first.bulleted)


def _lines(pages: Sequence[str]) -> Iterator[Passage]:
    clause = None
    for number, page in enumerate(pages, 1):
        note = None
        for found in re.finditer(r"\S[^\r\n\f]*", page):
            quote = found[0].rstrip()
            text = plain(quote).lstrip("#> ")
            if not text:
                continue
            opening = _CLAUSE.match(text)
            footnote = None if opening else _FOOTNOTE.match(quote)
            bullet = _BULLET.match(text)
            if opening:
                clause, note = _clause_number(opening, quote, clause), None
            elif footnote:
                note = "footnote " + unicodedata.normalize("NFKC", footnote[footnote.lastindex or 0])
            elif quote.startswith("#"):
                clause, note = f"#{number}:{found.start()}", None
            if marker := opening or bullet:
                text = text[marker.end() :]
            opens = bool(opening or footnote or quote.startswith("#"))
            yield Passage(number, found.start(), quote, text, note or clause, opens, bool(bullet))


def _clause_number(opening: re.Match[str], quote: str, current: str | None) -> str:
    # Markdown numbers each level from 1, and keeps the full number in an anchor.
    if anchor := re.search(r'\bid="(\d{1,2}(?:\.\d{1,2}){0,3})"', quote[:200]):
        return anchor[1]
    number = opening[opening.lastindex or 0]
    if opening[4] and current and re.match(r"\d+\.", current) and int(number) <= int(current.split(".")[0]):
        return current  # An item of a numbered list inside the clause.
    return number.title() if opening[7] else number


def _paragraphs(document: Document) -> Iterator[list[Passage]]:
    paragraph: list[Passage] = []
    for line in document.lines:
        if paragraph and not _continues(document, paragraph[-1], line):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    if paragraph:
        yield paragraph


def _continues(document: Document, above: Passage, line: Passage) -> bool:
    """Whether a line break only wraps the text."""
    gap = document.pages[line.page - 1][above.start + len(above.quote) : line.start]
    if above.page != line.page or gap.count("\n") > 1 or above.cells or line.cells or line.bulleted:
        return False
    if line.opens_clause or above.quote.startswith("#"):
        return False
    if _UNFINISHED.search(above.text[-12:]) or (line.text[:1].islower() and not above.text.endswith(":")):
        return True
    if _LABEL.match(line.text) or above.text.endswith(":"):
        return False
    if _LABEL.match(above.text) and len(above.text) < 80 and line.text[:1].isupper():
        return False
    if _TITLE.fullmatch(line.text) and above.text.rpartition(" ")[2].islower():
        return False
    width = sum(2 if character >= "⺀" else 1 for character in above.quote[:100])
    return width >= 56


def _sentences(document: Document, paragraph: list[Passage]) -> Iterator[Passage]:
    whole = document.span(paragraph)
    start = 0
    for end in [*_sentence_ends(whole.quote), len(whole.quote)]:
        quote = whole.quote[start:end].strip()
        if quote and len(quote) <= MAX_PASSAGE:
            first = start == 0
            text = plain(quote).lstrip("#> ")
            if first and (marker := _CLAUSE.match(text) or _BULLET.match(text)):
                text = text[marker.end() :]
            opens, bulleted = first and whole.opens_clause, first and whole.bulleted
            offset = whole.start + whole.quote.index(quote, start)
            yield Passage(whole.page, offset, quote, text, whole.clause, opens, bulleted)
        start = end


def _sentence_ends(paragraph: str) -> Iterator[int]:
    if "|" in paragraph:
        return
    for end in sentence_ends(paragraph, _ABBREVIATION):
        before = paragraph[max(0, end.start() - 6) : end.start()]
        if end[0][0] in "。！？":
            yield end.end()
        elif gap := _OPENING.match(paragraph, end.end()):
            is_numbering = end.start() < 16 and before[-1:].isdigit()
            is_time = before.lower().endswith(("a.m", "p.m"))
            if not is_numbering and (not is_time or paragraph.startswith(("The", "All", "If"), gap.end())):
                yield gap.end()
