"""A PDF's headings, lists, paragraphs and tables, from where its words stand."""

import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

from adapters.files import pdf_process
from adapters.files.pdf_blocks import Piece
from adapters.files.pdf_layout import laid_out
from tests.support.evidence import pdf, read, zipped

STYLES = {
    "ruled": "td, th { border: 1px solid; vertical-align: top; text-align: left }",
    "lines between rows": "td, th { border-bottom: 1px solid; text-align: left } p { line-height: 1.6 }",
    "shaded": "tr:nth-child(odd) { background: #ddd } td { text-align: center } p { text-align: justify }",
}
PROSE = "We look after the tills in each of your shops, by day and by night, " * 4 + "and in Wales."
ROWS = [
    [f"P{n}", "The tills in a shop stop taking cards, " * (1 + n % 4) + "or cash", f"{n} hours"]
    for n in range(1, 19)
]


def page(*words):
    """Each is a place, a text and perhaps a size, in the order of drawing."""
    return b" ".join(
        b"BT /F1 %d Tf %d %d Td (%s) Tj ET" % (*[*size, 10][:1], x, y, text.encode())
        for x, y, text, *size in words
    )


@pytest.fixture(scope="module")
def printed():
    if not (path := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(
            executable_path=path, args=["--disable-background-networking"]
        ).new_page()

        def as_pdf(html):
            tab.set_content(html)
            footer = "<p style='font-size: 9px; margin: auto'>Page <span class=pageNumber></span></p>"
            margin = dict.fromkeys(["top", "bottom", "left", "right"], "2cm")
            templates = {"header_template": "<p></p>", "footer_template": footer}
            return tab.pdf(format="A5", margin=margin, display_header_footer=True, **templates)

        yield as_pdf


@pytest.mark.parametrize("style", STYLES)
def test_a_page_that_a_browser_printed_keeps_its_structure(printed, style):
    rows = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in ROWS)
    html = (
        f"<!doctype html><style>table {{ border-collapse: collapse }} td, th {{ padding: 6px }}"
        f"{STYLES[style]}</style><h1>Care</h1><p>{PROSE}<h2>Times</h2><ul><li>By mail<li>By phone</ul>"
        f"<table><thead><tr><th>Priority<th>Meaning<th>Response</thead>{rows}</table>"
    )
    pages = read(printed(html)).pages
    lines = [line for each in pages for line in each.splitlines() if line]
    assert lines[:5] == ["# Care", PROSE, "## Times", "• By mail", "• By phone"]
    assert [each.splitlines()[-1] for each in pages] == [f"Page {n + 1}" for n in range(len(pages))]
    head = "| Priority | Meaning | Response |"
    body = [line for line in lines[5:] if line != head and not line.startswith("Page ")]
    assert (len(pages) > 1, lines[5], body) == (True, head, [f"| {' | '.join(row)} |" for row in ROWS])


def test_a_clauses_number_and_a_labels_value_make_no_table():
    drawn = page(
        *((72, 700, "1.1"), (110, 700, "We answer."), (72, 680, "1.2"), (110, 680, "We mend.")),
        *((72, 650, "Fee:"), (200, 650, "90 EUR"), (72, 630, "Term:"), (200, 630, "A year")),
    )
    assert read(pdf(drawn)).pages == ("1.1 We answer.\n\n1.2 We mend.\n\nFee: 90 EUR\n\nTerm: A year",)


def test_two_columns_of_prose_are_read_one_after_the_other():
    left = [(72, 700 - 12 * n, "words on the left") for n in range(3)]
    right = [(320, 700 - 12 * n, "and on the right") for n in range(3)]
    assert read(pdf(page(*left, *right))).pages == (" ".join(text for _, _, text in (*left, *right)),)


def test_an_empty_cell_keeps_its_column():
    head = (72, 700, "Plan"), (200, 700, "Response"), (330, 700, "Resolution")
    drawn = page(*head, (72, 680, "Silver"), (330, 680, "3 days"), (72, 660, "Gold"), (200, 660, "1 hour"))
    assert read(pdf(drawn)).pages[0].splitlines()[1:] == ["| Silver |  | 3 days |", "| Gold | 1 hour |  |"]


@pytest.mark.parametrize(
    "boxes",
    [
        b"72 660 100 20 re 172 660 100 20 re 72 640 100 20 re 172 640 100 20 re S 72 680 200 20 re f ",
        b"72 680 100 20 re 172 680 100 20 re 72 660 200 20 re 72 640 200 20 re S ",
    ],
    ids=["shaded headings", "lines between rows only"],
)
def test_a_table_that_is_ruled_in_part_keeps_its_cells(boxes):
    cells = zip([75, 175] * 3, [685, 685, 665, 665, 645, 645], "ABCDEF", strict=True)
    assert read(pdf(boxes + page(*((x, y, text * 3) for x, y, text in cells)))).pages == (
        "| AAA | BBB |\n| CCC | DDD |\n| EEE | FFF |",
    )


def test_a_watermark_stands_apart_from_the_lines_that_it_crosses():
    mark = b" BT /F1 60 Tf 0.7 0.7 -0.7 0.7 80 640 Tm (DRAFT) Tj ET"
    words = "We answer every ticket within the hour."
    assert read(pdf(page((72, 700, words)) + mark)).pages == (f"{words}\n\nDRAFT",)


def test_pages_past_the_limit_keep_their_text():
    contents = read(pdf(*(f"Sheet {n}" for n in range(pdf_process.MAX_PLACED_PAGES + 2))))
    assert contents.pages == tuple(f"Sheet {n}" for n in range(pdf_process.MAX_PLACED_PAGES + 2))


PLACES = st.tuples(st.integers(0, 8), st.integers(0, 12), st.sampled_from([10, 16]), st.booleans())


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.lists(PLACES, max_size=14), max_size=3))
def test_no_word_is_lost_or_doubled_wherever_it_stands(pages):
    drawn = [
        [
            Piece(x * 40, y * 8, x * 40 + 36, y * 8 + size, f"{'wW'[bold]}{p}x{n}", size, bold)
            for n, (x, y, size, bold) in enumerate(places)
        ]
        for p, places in enumerate(pages)
    ]
    found = [word for word in " ".join(laid_out(drawn)).split() if word.strip("#|")]
    assert sorted(found) == sorted(piece.text for each in drawn for piece in each)


def test_a_raised_mark_is_no_digit_of_its_figure_in_any_format():
    drawn = page((72, 700, "A credit of $150"), (143, 704, "4", 6), (147, 700, "."))
    run = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>4</w:t></w:r><w:r><w:t>.</w:t></w:r>'
    word = f'<w:document xmlns:w="word"><w:p><w:r><w:t>A credit of $150</w:t></w:r>{run}</w:p></w:document>'
    files = pdf(drawn), zipped({"word/document.xml": word}), "<p>A credit of $150<sup><a href=#n>4</a></sup>."
    assert {read(each).pages for each in files} == {("A credit of $150⁴.",)}


def test_a_level_watermark_stays_out_of_the_cells():
    cells = [(75, 685, "AAA"), (175, 685, "BBB"), (75, 665, "CCC"), (175, 665, "DDD"), (75, 645, "EEE")]
    drawn = page((90, 660, "COPY", 60), *cells, (175, 645, "FFF"))
    assert read(pdf(drawn)).pages == ("| AAA | BBB |\n| CCC | DDD |\n| EEE | FFF |\n\nCOPY",)


def test_columns_of_prose_under_a_header_in_two_parts_are_no_table():
    columns = [(x, 700 - 12 * n, "words of a column") for x in (72, 320) for n in range(30)]
    drawn = page((72, 730, "Orchard"), (320, 730, "Private"), *columns)
    assert "|" not in read(pdf(drawn)).pages[0]


def test_letters_without_a_size_are_read():
    drawing = page((72, 700, "P1", 0), (272, 700, "1 hour", 0), (72, 680, "P2", 0), (272, 680, "4 hours", 0))
    assert read(pdf(drawing)).pages[0].replace("|", " ").split()[:3] == ["P1", "1", "hour"]
