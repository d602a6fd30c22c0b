"""A PDF's pages as Markdown. A PDF records only where each word is drawn, so all structure is inferred."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from adapters.files.layout import table_row
from adapters.files.pdf_blocks import MARKER, Block, Piece, blocks_of, joined, lines_of, pitch_of
from adapters.files.pdf_tables import Band, bands_of, find_tables
from adapters.margins import running_lines

_MAX_HEADING = 80
_STRESSED = re.compile(r"[.:,;]$|[=%]|: ")
"""A bold line that is a sentence, a formula or a value, and no heading."""
_BROKEN_OFF = re.compile(r"(?m)^([^#\n].{30,}(?:[a-z](?=\n+[a-z]{2,}\s)|,(?=\n+[A-Za-z]{2})))\n+")
"""A sentence that a stretched line or wide spacing has cut in two."""
_FIRST_WORD = re.compile(r"[^\s⺀-鿿]*.?")


def laid_out(pages: Sequence[Sequence[Piece]]) -> list[str]:
    lines = [list(lines_of(words)) for words in pages]
    everything = [line for page in lines for line in page]
    pitch = pitch_of(everything)
    banded = [bands_of(number, blocks_of(page, pitch)) for number, page in enumerate(lines)]
    margins = _margins(banded)
    find_tables([band for page in banded for band in page if band not in margins])
    writer = _Writer(_heading_sizes(everything), max((each.right for each in everything), default=0), margins)
    return ["\n\n".join(writer.page(bands)) for bands in banded]


def _margins(pages: list[list[Band]]) -> set[Band]:
    """Headers and footers, which may stand between two rows of a table. Each keeps its height on the page."""
    downwards = [sorted(page, key=lambda band: band.top) for page in pages]
    running = running_lines([[f"{band.text}\nat {band.top // 4}" for band in page] for page in downwards])
    found = {downwards[page][place] for page, place in running}
    # A table's headings are repeated at the top of a page too, but were first seen elsewhere.
    rows = {band.text for page in pages for band in page if band.blocks[1:] and band not in found}
    return {band for band in found if not (band.table or band.text in rows)}


def _heading_sizes(lines: list[Piece]) -> list[int]:
    """Those larger than the body's, from the largest."""
    sizes = Counter[int]()
    for line in lines:
        sizes[round(line.size)] += len(line.text)
    body = max(sizes, key=sizes.__getitem__, default=0)
    return sorted((size for size in sizes if size > body * 1.1), reverse=True)


@dataclass(frozen=True)
class _Writer:
    heading_sizes: list[int]
    edge: float
    """Where the longest line ends."""
    margins: set[Band]

    def page(self, bands: list[Band]) -> Iterator[str]:
        body = [each for each in bands if each not in self.margins]
        top = min((each.top for each in body), default=0)
        yield from (each.text for each in bands if each in self.margins and each.top < top)
        for table, group in groupby(body, lambda band: band.table):
            if table:
                yield "\n".join(table_row(row) for band in group for row in band.rows if any(row))
            else:
                prose = "\n\n".join(each for band in group for each in self._paragraphs(band.blocks))
                yield _BROKEN_OFF.sub(r"\1 ", prose)
        yield from (each.text for each in bands if each in self.margins and each.top >= top)

    def _paragraphs(self, blocks: list[Block]) -> list[str]:
        text, size = " ".join(each.text for each in blocks), round(blocks[0].lines[0].size)
        is_bold = all(line.bold for each in blocks for line in each.lines) and not _STRESSED.search(text)
        if (size in self.heading_sizes or is_bold) and len(text) <= _MAX_HEADING and text[0].isalnum():
            level = 1 + sum(each > size for each in self.heading_sizes)
            return [f"{'#' * min(level, 6)} {text}"]
        if blocks[1:] and not blocks[0].lines[1:]:
            return [text]  # A label and its value.
        return [self._unwrapped(each) for each in blocks]

    def _unwrapped(self, block: Block) -> str:
        runs = [[block.lines[0].text]]
        for above, line in pairwise(block.lines):
            if self._is_wrapped(above, line):
                runs[-1].append(line.text)
            else:
                runs.append([line.text])
        return "\n".join(map(joined, runs))

    def _is_wrapped(self, above: Piece, line: Piece) -> bool:
        """Whether a line's first word is there only for want of room above."""
        if MARKER.fullmatch(line.text.partition(" ")[0]) and " " in line.text:
            return False
        letters = len(_FIRST_WORD.findall(line.text)[0]) + 2
        is_full = above.right + (line.right - line.left) * letters / len(line.text) > self.edge
        return is_full or line.text[0].islower()
