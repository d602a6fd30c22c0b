from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from adapters.reports.markdown import bullets, table, text

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>|~#+-=!&;:. \na1中", "&amp;", "1. ", "<b>", "---", "![", "__"]
WORDS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join).filter(str.strip)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(WORDS)
def test_any_text_renders_as_itself_in_a_paragraph_a_list_a_heading_and_a_cell(words):
    for source in (text(words), bullets([text(words)]), f"# {text(words)}", table(["H"], [[words]])):
        last = [token for token in PARSER.parse(source) if token.type == "inline"][-1]
        assert [(child.type, child.content) for child in last.children] == [("text", " ".join(words.split()))]
