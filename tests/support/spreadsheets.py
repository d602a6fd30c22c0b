"""Writes OpenDocument spreadsheets."""

from tests.support.evidence import zipped

ODS = "application/vnd.oasis.opendocument.spreadsheet"

_NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
)


def cell(shown="", kind="string", more=""):
    typed = f'office:value-type="{kind}"' if shown else ""
    return f"<table:table-cell {typed} {more}><text:p>{shown}</text:p></table:table-cell>"


def row(*cells, repeats=1):
    cells = "".join(one if one.startswith("<") else cell(one) for one in cells)
    return f'<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>'


def ods(*rows, prologue=""):
    table = f'<table:table table:name="May">{"".join(rows)}</table:table>'
    body = f"<office:body><office:spreadsheet>{table}</office:spreadsheet></office:body>"
    content = f"{prologue}<office:document-content {_NAMESPACES}>{body}</office:document-content>"
    return zipped({"mimetype": ODS, "content.xml": content})
