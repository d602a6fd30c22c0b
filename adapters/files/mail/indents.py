"""Mail programs use `<blockquote>` both to quote and to indent."""

import re

_TAG = re.compile(r"<(/?)blockquote\b([^<>]{0,2000}+)>", re.IGNORECASE)
_CITES = re.compile(
    r"\bcite\b|_quote|quoted|replycontent|border-left:(?!\s*(none|0\b|medium none))", re.IGNORECASE
)


def without_indents(markup: str) -> str:
    """One that is styled, and not as a quotation, becomes a plain block."""
    indents: list[bool] = []

    def rewritten(tag: re.Match[str]) -> str:
        if not tag[1]:
            indents.append("style" in tag[2].lower() and not _CITES.search(tag[2]))
        is_indent = indents and (indents.pop() if tag[1] else indents[-1])
        return f"<{tag[1]}div>" if is_indent else tag[0]

    return _TAG.sub(rewritten, markup)
