"""The words of a text that may be a case's key."""

import re
from collections.abc import Collection
from itertools import islice

from domain.names import code_key

SEARCHED = 50_000
"""Characters, from the start."""
MAX_CANDIDATES = 500

_TOKEN = r"[a-z0-9]++(?:[-_.][a-z0-9]++)*+"
_BARE = re.compile(_TOKEN)
_MARKED = re.compile(
    rf"[\[【]#?([^\[\]【】\n]{{1,200}}+)[\]】]|(?:#|\bcase[ :#]{{1,3}}+)({_TOKEN}|\w++(?:-\w++)*+)"
)
_HYPHENS = str.maketrans("‐‑–－", "----")


def key_candidates(text: str, products: Collection[str] = ()) -> list[str]:
    """Case-folded. A key that is a plain word, a number or a product counts only as `[key]`, `#key` or
    `case key`, since it turns up in talk of other things."""
    text = text[:SEARCHED].casefold().translate(_HYPHENS)
    common = {code_key(product) for product in products}
    marked = ((found[1] or found[2]).strip() for found in _MARKED.finditer(text))
    bare = (
        token
        for token in dict.fromkeys(_BARE.findall(text))
        if not token.isalpha() and not token.replace(".", "").isdecimal() and code_key(token) not in common
    )
    return list(dict.fromkeys([*islice(marked, MAX_CANDIDATES), *islice(bare, MAX_CANDIDATES)]))
