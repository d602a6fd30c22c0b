import io

import pypdf
import pytest

from adapters.files import archive, documents, pdf_process
from adapters.files.html_text import html_text
from adapters.files.reader import pages_of
from application.readers.ports import File, FileKind, UnreadableFile
from tests.support.evidence import pdf, read, zipped


def docx(body, **parts):
    wrap = '<w:root xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">{}</w:root>'.format
    return zipped({f"word/{name}.xml": wrap(xml) for name, xml in {"document": body, **parts}.items()})


def paragraph(text, properties="", after=""):
    return f"<w:p><w:pPr>{properties}</w:pPr><w:r><w:t>{text}</w:t>{after}</w:r></w:p>"


def encrypted(password):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf("Locked")))
    writer.encrypt(password, "owner", algorithm="RC4-128")
    writer.write(buffer := io.BytesIO())
    return buffer.getvalue()


def test_pdf_pages_keep_their_numbers():
    contents = read(pdf("One", b"", "Three"), "named.txt")
    assert (contents.kind, contents.pages, contents.warnings) == (FileKind.DOCUMENT, ("One", "", "Three"), ())
    assert contents.reader.startswith(f"pypdf/{pypdf.__version__}+pdfplumber/")


def test_pdf_that_only_forbids_editing_is_read():
    assert read(encrypted("")).pages == ("Locked",)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: encrypted("secret"), "encrypted"),
        (lambda: pdf("One")[:120], "damaged"),
        (lambda: pdf(b" " * (pdf_process.MAX_STREAM_BYTES + 1)), "page 1 of the PDF unpacks"),
        (lambda: pdf(*[b""] * (pdf_process.MAX_PAGES + 1)), "over 2,000 pages"),
    ],
)
def test_a_bad_pdf_is_unread_with_its_cause(build, cause):
    contents = read(build())
    assert (contents.malformed, contents.media_type) == (True, "application/pdf")
    assert cause in contents.unread


def test_a_slow_pdf_is_stopped(monkeypatch):
    monkeypatch.setattr(documents, "MAX_SECONDS", 0.001)
    assert "seconds to read" in read(pdf("One")).unread


def test_docx_gives_tables_and_puts_a_footnote_on_its_page():
    cells = "".join(f"<w:tc>{paragraph(text)}</w:tc>" for text in ("P1", "4 hours"))
    body = (
        paragraph("Times", after='<w:footnoteReference w:id="7"/>') + f"<w:tbl><w:tr>{cells}</w:tr></w:tbl>"
    )
    body += paragraph("", after='<w:br w:type="page"/><w:lastRenderedPageBreak/>') + paragraph("Signed")
    notes = f'<w:footnote w:id="7">{paragraph("Not on holidays.")}</w:footnote>'
    assert read(docx(body, footnotes=notes)).pages == (
        "Times[1]\n\n| P1 | 4 hours |\n\n[1] Not on holidays.",
        "Signed",
    )


def test_docx_clause_numbers_are_written_out():
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:numFmt w:val="{style}"/><w:lvlText w:val="{label}"/></w:lvl>'
        for level, (style, label) in enumerate(
            [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerRoman", "(%3)")]
        )
    )
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
    numbering += '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    at = '<w:numPr><w:ilvl w:val="{}"/><w:numId w:val="1"/></w:numPr>'.format
    body = "".join(paragraph("x", at(level)) for level in (0, 1, 1, 2, 2, 0, 1))
    (page,) = read(docx(body, numbering=numbering)).pages
    assert page.split()[::2] == ["1.", "1.1", "1.2", "(i)", "(ii)", "2.", "2.1"]


def test_docx_is_read_with_its_changes_accepted():
    body = (
        "<w:p><w:del><w:r><w:delText>8</w:delText></w:r></w:del><w:ins><w:r><w:t>4</w:t></w:r></w:ins></w:p>"
    )
    assert read(docx(body)).pages == ("4",)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (docx("<w:p>"), "damaged (word/document.xml"),
        (docx(paragraph("x"))[:60], "cut short"),
        (docx("<w:p>" * 200 + "</w:p>" * 200), "nested"),
        (zipped({"word/document.xml": '<!DOCTYPE d [<!ENTITY a "b">]><d>&a;</d>'}), "entities"),
    ],
    ids=["unclosed", "cut", "nested", "entities"],
)
def test_a_bad_docx_is_unread_with_its_cause(content, cause):
    assert read(content).malformed
    assert cause in read(content).unread


def test_a_zip_is_refused_before_it_unpacks_past_the_limit(monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1 << 20)
    assert "unpacks to over 1 MB" in read(docx(" " * (1 << 20))).unread


def test_html_gives_what_a_browser_shows():
    page = """<!DOCTYPE html><title>T</title><script>if (a<b) x("<p>")</script><!-- <p>no -->
    <h1 title="a>b">Times</h1>a < b &amp; c<br>d
    <table><tr><th>P1<td><p>4 hours</p></tr></table><pre>1\n2</pre>"""
    assert read(page).pages == ("# Times\n\na < b & c\nd\n\n| P1 | 4 hours |\n\n1\n2",)


def test_a_merged_cell_is_repeated_in_each_row_and_column_that_it_reaches():
    table = "<table><tr><td rowspan=2>Gold<td colspan=2>a|b<tr><td>1<td>2</table>"
    rows = "| Gold | a\\|b | a\\|b |\n| Gold | 1 | 2 |"
    assert read(f"<html>{table}").pages == (rows,)
    assert read(f"Plans\n\n{table}\n\nEnd").pages == (f"Plans\n\n{rows}\n\nEnd",)

    def cell(text, properties=""):
        return f"<w:tc><w:tcPr>{properties}</w:tcPr>{paragraph(text)}</w:tc>"

    first = cell("Gold", '<w:vMerge w:val="restart"/>') + cell("a|b", '<w:gridSpan w:val="2"/>')
    second = cell("", "<w:vMerge/>") + cell("1") + cell("2")
    assert read(docx(f"<w:tbl><w:tr>{first}</w:tr><w:tr>{second}</w:tr></w:tbl>")).pages == (rows,)


def test_a_table_that_only_lays_out_a_page_keeps_its_headings_and_lists():
    page = "<html><table><tr><td><h2>Credits</h2><ul><li><p>One<li>Two</ul></table>"
    assert read(page).pages == ("## Credits\n\n- One\n\n- Two",)


def test_docx_headings_are_marked_whatever_the_styles_id():
    styles = '<w:style w:styleId="Titre2"><w:name w:val="heading 2"/></w:style>'
    assert read(docx(paragraph("Fees", '<w:pStyle w:val="Titre2"/>'), styles=styles)).pages == ("## Fees",)


def test_a_ruled_table_in_a_pdf_keeps_its_empty_and_merged_cells():
    boxes = b"72 660 100 40 re 172 680 100 20 re 272 680 100 20 re 172 660 100 20 re 272 660 100 20 re S "
    words = [(72, 720, b"Above"), (75, 685, b"Gold"), (175, 685, b"1 hour"), (275, 665, b"2 days")]
    drawing = boxes + b" ".join(b"BT /F1 10 Tf %d %d Td (%s) Tj ET" % word for word in words)
    assert read(pdf(drawing)).pages == ("Above\n\n| Gold | 1 hour |  |\n| Gold |  | 2 days |",)


def test_text_under_any_number_of_unclosed_tags_is_read():
    assert html_text("<b>x</i>" * 50_000).count("x") == 50_000


@pytest.mark.parametrize("piece", ["<a ", "<!--", "<script>", '<a b="', "<?"])
def test_a_megabyte_of_unclosed_markup_is_skipped(piece):
    assert html_text("Seen" + piece * 250_000) == "Seen"


def test_accents_are_composed():
    assert read("Ine\u0301s wrote.").pages == ("In\xe9s wrote.",)


def test_text_pages_end_at_form_feeds():
    assert pages_of(File("a", "Größe\r\neins\fzwei\f".encode("utf-16"))) == ("Größe\neins", "zwei")


@pytest.mark.parametrize(
    "content", [b"", b"%PDF-1.4 and no more", bytes(range(256)), zipped({"a": "b"})], ids=range(4)
)
def test_pages_of_raises_where_there_are_none(content):
    with pytest.raises(UnreadableFile):
        pages_of(File("a", content))
