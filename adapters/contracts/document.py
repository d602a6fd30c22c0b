"""Cuts pages into sentences and table rows that remember their page, clause, headings and exact words."""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Self

from markdown_it import MarkdownIt

from adapters.contracts.quantities import currency_signs
from adapters.contracts.structure import FIGURE, Passage, Place, in_place, under_headers
from adapters.contracts.vocabulary import CREDIT
from adapters.margins import running_lines
from domain.lazy import cached_property
from domain.text import sentence_ends

MAX_PASSAGE = 2_000
"""Longer sentences and table rows give no terms, which bounds the work of every pattern."""

_BLOCKS = ["heading", "lheading", "table", "hr", "list", "fence"]
_MARKDOWN = MarkdownIt("zero").enable(_BLOCKS).disable("inline")

_MARKUP = re.compile(
    r"\{(?::|#\w)[^{}]{0,200}\}|</?[a-zA-Z][^<>]{0,200}>|\*\*|__|`|\\(?=[-*_|.$<>%()+~])|(?<!\w)[*_](?=\w)"
    r"|(?<=[a-z%.)])[*_](?![\w ]?\d|\w)"
)
_TAB = re.compile(
    r'<(?:Tab|TabItem|Card) [^<>]{0,80}?\b(?:title|label)="([^"]{1,80})"[^<>]{0,80}>|</(?:Tab|TabItem|Card)>'
)
_LINK = re.compile(r"\[([^\[\]]{1,200})\](?:\([^()]{1,300}\)|\[\w{1,40}\])")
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
    r"(?:[-*+–→✓✔] |[•·▪◦●■\x7f\uf0a7\uf0b7] ?|\((?:[a-z]|[ivx]{1,4}|[一二三四五六七八九十])\) ?"
    r"|\(\d{1,2}\)(?! ?(?i:minute|hour|day|week|month|year|business|working|calendar)|$) ?"
    r"|(?:[a-z]|[ivx]{2,4})[.)] |\d\. (?=[a-z]))"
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
_PUNCTUATION = str.maketrans("“”‘’‑ıİ", "\"\"''-iI", "\u00ad\ufeff")
# A web page may part a label from its figure by its style alone.
_RUN_TOGETHER = re.compile(
    r"(?<=[a-z]{3}):(?=[A-Z\d<])|(?<=[a-z]\))(?=[A-Z][a-z])"
    r"|(?<=[A-Za-z][a-z]{2}[a-z)])(?=(?:Within |Under |[<≤] ?)?\d[\d.]* ?(?i:%|min|hour|business|day))"
)
_LEADER = re.compile(r"(?<![ .]) ?\.{4,}+ ?")
_A_TWELFTH = re.compile(
    r"(?i)(?:1/12(?:th)?|one[- ]twelfth(?: \(1/12(?:th)?\))?) of (?:the )?annual(?= \w*fee)"
)
_RAISED = re.compile(
    r"[⁰¹²³⁴⁵⁶⁷⁸⁹]|\[\^\d{1,2}\]:?|(?:^|(?<=[\w.%]))\[\d{1,2}\](?!%| ?(?:h|min|day))|<sup>\d\d?</sup>"
)


def plain(raw: str) -> str:
    """Text for matching: no markup, one kind of space and quotation mark, ASCII for full-width forms."""
    # A raised footnote mark would otherwise become one more digit of the number before it.
    text = _RAISED.sub("", raw)
    # What a template leaves to be filled in is no term, even where it suggests a figure.
    text = re.sub(r"(\d?) ?½", lambda half: f"{half[1] or ' 0'}.5", text)
    text = _BLANK.sub("[]", _LINK.sub(r"\1", text))
    text = html.unescape(_MARKUP.sub(lambda tag: " " if tag[0][:3].lower() in ("<br", "<li") else "", text))
    text = _A_TWELFTH.sub("monthly", _LEADER.sub(": ", text))
    text = _RUN_TOGETHER.sub(": ", re.sub(r"(?<= )[-=]+>(?= )", "→", text))
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_PUNCTUATION).split())
    return re.sub(r"(?<=[一-鿿]) (?=[一-鿿])", "", text)


@dataclass(frozen=True)
class Document:
    pages: Sequence[str]
    lines: list[Passage]
    margins: list[Passage]
    """Headers and footers, which would otherwise cut into a sentence or a table."""

    @classmethod
    def of(cls, pages: Sequence[str]) -> Self:
        lines = list(_lines(pages))
        paged = [list(page) for _, page in groupby(lines, lambda line: line.page)]
        running = running_lines([[line.text for line in page] for page in paged])
        margins = [paged[page][n] for page, n in sorted(running)]
        margins = [each for each in margins if not _may_be_a_term(each)]
        skipped = {each.place for each in margins if each is not lines[0]}
        return cls(pages, list(under_headers(one for one in lines if one.place not in skipped)), margins)

    @cached_property
    def passages(self) -> list[Passage]:
        """Every sentence and row."""
        return list(in_place([_sentences(self, each) for each in _paragraphs(self)]))

    @cached_property
    def sentences(self) -> list[Passage]:
        """Those that are short enough to read."""
        return [each for each in self.passages if len(each.quote) <= MAX_PASSAGE]

    @cached_property
    def signs(self) -> dict[str, str]:
        return currency_signs("\n".join(self.pages))

    @cached_property
    def headers(self) -> dict[Place, Passage]:
        """By its place, the line on each row's own page that heads its columns."""
        found, seen = {}, dict[tuple[int, tuple[str, ...]], Passage]()
        for each in self.sentences:
            if header := each.header and seen.get((each.page, each.header)):
                found[each.place] = header
            seen[each.page, each.cells] = each
        return found

    def span(self, passages: Sequence[Passage]) -> Passage:
        """Neighbouring passages as one. The quotation stops at the end of the first one's page."""
        first = passages[0]
        last = [passage for passage in passages if passage.page == first.page][-1]
        quote = self.pages[first.page - 1][first.start : last.start + len(last.quote)]
        text = " ".join(passage.text for passage in passages)
        return replace(first, quote=quote, text=text)


def _may_be_a_term(line: Passage) -> bool:
    """Pages may also repeat a table's headings, a figure or a clause."""
    return bool(
        line.cells or FIGURE.search(line.text) or (line.text.endswith(".") and CREDIT.search(line.text))
    )


def _blocks(page: str) -> tuple[dict[int, int], dict[int, list[str]]]:
    """By line, the level of each heading and the cells of each row."""
    levels: dict[int, int] = {}
    rows: dict[int, list[str]] = {}
    for token, inner in pairwise(_MARKDOWN.parse(page)):
        if token.type == "heading_open" and token.map and not re.search(r"\n|\d%$", inner.content):
            levels[token.map[0]] = int(token.tag[1])
        elif token.type == "tr_open" and token.map:
            row = rows[token.map[0]] = []
        elif token.type in ("th_open", "td_open"):
            row.append(inner.content)
    return levels, rows


def _drawn_cells(line: str, *, is_item: bool) -> list[str]:
    """Those between bars or tabs. Other formats' tables come so, without the rule that Markdown asks for."""
    if "|" in line:
        return re.split(r"(?<!\\)\|", line.removeprefix("|").removesuffix("|"))
    return line.split("\t") if "\t" in line and not is_item else []


def _lines(pages: Sequence[str]) -> Iterator[Passage]:
    clause = None
    for number, page in enumerate(pages, 1):
        note, gap = None, False
        levels, rows = _blocks(page)
        front_matter = re.match(r"(?s)---\s*\n\w+:.{0,3000}?\n---|", page)
        for row, found in enumerate(re.finditer(r"[^\S\r\n]*+([^\r\n]*+)(?:\r\n?|\n|$)", page)):
            quote, start, level = found[1].rstrip(), found.start(1), levels.get(row, 0)
            text = _unmarked(quote)
            if tab := _TAB.fullmatch(quote):
                text, level = plain(tab[1] or ""), 6  # Its title heads what it holds.
            elif not text.strip("-=|:+*_ ") or (front_matter and start < front_matter.end()):
                gap = gap or quote[:1] in ("", "<")
                continue
            if tag := re.match(r"<h([1-6])\b", quote):
                level = int(tag[1])
            opening = _CLAUSE.match(text)
            footnote = None if opening else _FOOTNOTE.match(quote)
            bullet = _BULLET.match(text)
            if opening:
                clause = _clause_number(opening, quote, clause, indented=start - found.start() > 2)
                note = None
            elif footnote:
                note = "footnote " + unicodedata.normalize("NFKC", footnote[footnote.lastindex or 0])
            elif level or quote.startswith("#"):
                clause, note = f"#{number}:{start}", None
            if marker := opening or bullet:
                text = text[marker.end() :]
            opens = bool(opening or footnote or level or quote.startswith("#"))
            ruled = rows.get(row) if "|" in quote else None
            cells = tuple(map(plain, ruled or _drawn_cells(quote, is_item=bool(opens or bullet))))
            line = Passage(number, start, quote, text, note or clause, opens, bool(bullet), level, cells, gap)
            yield replace(line, indent=start - found.start())
            gap = False


def _unmarked(raw: str) -> str:
    """Less the marks of a heading or a quotation. Before a figure, `>` means "above"."""
    return re.sub(r"^(?:#+ ?|> ?(?![\d=]| [\d=]))+", "", plain(raw))


def _clause_number(opening: re.Match[str], quote: str, current: str | None, *, indented: bool) -> str:
    # Markdown numbers each level from 1, and keeps the full number in an anchor.
    if anchor := re.search(r'\bid="(\d{1,2}(?:\.\d{1,2}){0,3})"', quote[:200]):
        return anchor[1]
    number = opening[opening.lastindex or 0]
    if opening[4] and indented and current and current[0].isdigit():
        parent, _, last = current.partition(".")
        if int(number) == (int(last) + 1 if last.isdigit() else 1):
            return f"{parent}.{number}"
    outer = None if quote.startswith("#") else re.match(r"(\d+)\.", current or "")
    if opening[4] and current and outer and int(number) <= int(outer[1]):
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
    if above.page != line.page:
        return line.text[:1].islower() and not (line.bulleted or above.cells or above.text.endswith("."))
    if gap.count("\n") > 1 or above.cells or line.cells or line.bulleted:
        return False
    if line.opens_clause or above.level or above.quote.startswith("#"):
        return False
    is_open = _UNFINISHED.search(above.text[-12:]) or re.search(r"\([^()]*$", above.text[-80:])
    if is_open or (line.text[:1].islower() and not above.text.endswith(":")):
        return True
    if _LABEL.match(line.text) or above.text.endswith(":"):
        return False
    if above.bulleted and line.indent > above.indent and len(above.quote) >= 56:
        return True
    if _LABEL.match(above.text) and len(above.text) < 80 and line.text[:1].isupper():
        return False
    if _TITLE.fullmatch(line.text) and above.text.rpartition(" ")[2].islower():
        return False
    width = sum(2 if character >= "⺀" else 1 for character in above.quote[:100])
    return width >= 56


def _sentences(document: Document, paragraph: list[Passage]) -> list[Passage]:
    """A sentence that runs over a page's end is read whole, and quoted up to there."""
    if _TAB.fullmatch(paragraph[0].quote):
        return paragraph
    found: list[Passage] = []
    for _, lines in groupby(paragraph, lambda line: line.page):
        whole, start = document.span(list(lines)), 0
        for end in [*_sentence_ends(whole.quote), len(whole.quote)]:
            if quote := whole.quote[start:end].strip():
                text = _unmarked(quote) if not start else plain(quote)
                if found and not start:
                    found[-1] = replace(found[-1], text=f"{found[-1].text} {text}"[:MAX_PASSAGE])
                elif found:
                    offset = whole.start + whole.quote.index(quote, start)
                    found.append(Passage(whole.page, offset, quote, text, whole.clause))
                else:
                    marker = _CLAUSE.match(text) or _BULLET.match(text)
                    found.append(replace(whole, quote=quote, text=text[marker.end() if marker else 0 :]))
            start = end
    return found


def _sentence_ends(paragraph: str) -> Iterator[int]:
    if "|" in paragraph:
        return
    for end in sentence_ends(paragraph, _ABBREVIATION):
        before = paragraph[max(0, end.start() - 6) : end.start()]
        if end[0][0] in "。！？":
            yield end.end()
        elif gap := _OPENING.match(paragraph, end.end()):
            is_numbering = end.start() < 16 and not re.search(
                r"[^\W\d]{2}", re.sub(r"(?i)section|article|clause|\b[ivx]+$", "", paragraph[: end.start()])
            )
            is_time = before.lower().endswith(("a.m", "p.m"))
            if not is_numbering and (not is_time or paragraph.startswith(("The", "All", "If"), gap.end())):
                yield gap.end()
