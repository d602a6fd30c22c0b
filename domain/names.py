"""When two spellings name the same thing."""

import re
import unicodedata
from difflib import SequenceMatcher
from functools import lru_cache

_LEGAL_FORMS = frozenset(
    {"ab", "ag", "bv", "co", "company", "corp", "corporation", "gmbh", "inc", "incorporated", "kg", "limited"}
    | {"llc", "llp", "ltd", "nv", "oy", "plc", "pte", "pty", "sa", "sarl", "sas", "sl", "spa", "srl"}
)
_CHINESE_LEGAL_FORM = re.compile(r"(?<=.)(股份有限公司|有限责任公司|有限公司|公司)$")
_ASCII_WORD = re.compile("[a-z0-9]+")
_SIMILAR = 0.88


def words(text: str) -> list[str]:
    """Words without letter case, accents or punctuation."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    unaccented = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", decomposed))
    return "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in unaccented).split()


def code_key(code: str) -> str:
    """`AB-12`, `ab 12` and `#AB12` are one product or fault."""
    return "".join(words(code)) or code


@lru_cache(maxsize=16_384)
def ticket_key(ticket_id: str) -> str:
    """Like `code_key`, but `1-23` and `12-3` stay two tickets."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words(ticket_id))) or ticket_id


def name_key(name: str) -> str:
    """Ignores letter case, punctuation, plurals and legal forms such as Ltd."""
    return "".join(_name_words(name)) or name


def person_key(name: str) -> str:
    """Ignores letter case, accents and punctuation, and nothing else: William is not Williams."""
    return "".join(words(name)) or name


def probably_same(one: str, other: str) -> bool:
    """A looser match than `name_key`: one name starts the other, or they differ by a slip."""
    shorter, longer = sorted((_name_words(one), _name_words(other)), key=lambda parts: len("".join(parts)))
    short, long = "".join(shorter), "".join(longer)
    if not short or re.findall(r"\d+", short) != re.findall(r"\d+", long):
        return False
    if longer[: len(shorter)] == shorter or (not short.isascii() and len(short) > 1 and short in long):
        return True
    # "Harbour Tech" is short for "Harbour Technology".
    if len(shorter) > 1 and len(shorter[-1]) > 2 and " ".join(longer).startswith(" ".join(shorter)):
        return True
    return short[:2] == long[:2] and SequenceMatcher(None, short, long).ratio() >= _SIMILAR


def _name_words(name: str) -> list[str]:
    # Dots and apostrophes join: "S.A." is one word.
    parts = [word for word in words(re.sub(r"[.'’](?=\w(?!\w))", "", name)) if word != "and"]
    while len(parts) > 1 and parts[-1] in _LEGAL_FORMS:
        parts.pop()
    if len(parts) > 1 and parts[0] == "the":
        parts.pop(0)
    return [_singular(_CHINESE_LEGAL_FORM.sub("", word)) for word in parts]


def _singular(word: str) -> str:
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "xes", "ches", "shes")):
        return word[:-2]
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word
