"""Finds a person or a company in text, knowing only keyed digests of their names and addresses.

A digest is written `kind:words:hint:digest`. The hint is 16 bits of the first word's digest, so that
most words of a text cost one cached look-up.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from hashlib import blake2b

from domain.accounts.identifiers import address_key, national_key, phone_key
from domain.model import ERASED
from domain.names import name_key

# Scripts that are written without spaces count each character as a word.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W\d_{_UNSPACED}][\u0300-\u036f\u0900-\u0dff]*)+|\d+")
_LOCAL = rf"(?:[^\W{_UNSPACED}]|[.%+-])"
_ADDRESS = re.compile(rf"(?<!{_LOCAL}){_LOCAL}{{1,64}}@(?:[A-Za-z0-9-]{{1,63}}\.){{1,8}}[A-Za-z0-9-]{{2,63}}")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]")
_DIALLED = re.compile(r"[\d\s().+/-]{7,}")
_JOINED = re.compile(r"[._-]\w")
_BEFORE_A_NAME = frozenset(
    {"mr", "mrs", "ms", "miss", "dr", "prof", "herr", "frau", "dear", "hi", "hello", "thanks", "customer"}
    | {"call", "called", "ask", "asked", "told", "tell", "email", "contact", "from", "to", "for", "with"}
)
_BEFORE_AN_UNSPACED_NAME = ("客户", "联系人", "致电", "回电", "联系", "经理")
_AFTER_A_NAME = ("先生", "女士", "小姐", "经理", "说", "来电", "表示", "反映", "投诉", "要求")
_MOST_WORDS = 24


def keyed_digest(key: str, text: str) -> str:
    """`key` is in hex."""
    return blake2b(text.encode(errors="replace"), key=bytes.fromhex(key), digest_size=16).hexdigest()


class Kind(StrEnum):
    ADDRESS = "a"
    """A mail address, or a chat id or a telephone number that is all of a field."""
    NUMBER = "d"
    """A chat id or a telephone number within a text."""
    NAME = "n"
    WORD = "w"
    """A company's one-word name, or a name turned round. It counts unless written as ordinary words."""
    PART = "p"
    """A given or family name alone. It counts only in the records of the person's own accounts."""


@dataclass(frozen=True, slots=True)
class Mention:
    kind: Kind
    digest: str
    start: int
    end: int

    @property
    def is_identifier(self) -> bool:
        return self.kind in {Kind.ADDRESS, Kind.NUMBER}


def digests_of(
    key: str, *, addresses: Iterable[str] = (), people: Iterable[str] = (), companies: Iterable[str] = ()
) -> str:
    handles = [address.strip().casefold() for address in addresses]
    found = {
        f"{Kind.ADDRESS}:0::{keyed_digest(key, form)}"
        for handle in handles
        if "@" in handle or _is_number(handle)
        for form in forms_of(handle)
    }
    spellings = [pair for name in people for pair in _person_spellings(name)]
    for number in (one for one in handles if "@" not in one and _is_number(one)):
        spellings += [(Kind.NUMBER, words_of(form)) for form in (number, "".join(_WORD.findall(number)))]
    spellings += [pair for name in companies for pair in _company_spellings(name)]
    for kind, words in spellings:
        if 0 < len(words) <= _MOST_WORDS:
            found.add(f"{kind}:{len(words)}:{_hint(key, words[0])}:{keyed_digest(key, ' '.join(words))}")
    return " ".join(sorted(found))


def forms_of(identifier: str) -> set[str]:
    """Two spellings are one address, chat id or telephone number if they share a form."""
    written = identifier.strip().casefold().lstrip(".")
    if "@" in written:
        return {written, address_key(written)}
    return (
        {written, phone_key(written), national_key(written)} - {""}
        if _DIALLED.fullmatch(written)
        else {written}
    )


def words_of(text: str) -> list[str]:
    return [_folded(word) for word in _WORD.findall(text)]


def addresses_in(text: str) -> list[str]:
    return [address.casefold() for address in _ADDRESS.findall(text)] if "@" in text else []


def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else " ", text)


class Finder:
    def __init__(self, key: str, digests: str) -> None:
        self._key = key
        self._addresses: set[str] = set()
        self._names: dict[str, set[Kind]] = defaultdict(set)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for written in digests.split():
            kind, length, hint, digest = written.split(":")
            if kind == Kind.ADDRESS:
                self._addresses.add(digest)
            else:
                self._names[digest].add(Kind(kind))
                self._lengths[hint].add(int(length))

    def mentions(self, text: str) -> list[Mention]:
        found = [*self._find_addresses(text), *self._find_names(text)]
        if not found and "\\" in text and (plain := unescaped(text)) != text:
            # JSON that was kept as it came. The places differ, so the mention spans all of it.
            hidden = [*self._find_addresses(plain), *self._find_names(plain)]
            return [Mention(mention.kind, mention.digest, 0, len(text)) for mention in hidden]
        return found

    def redacted(self, text: str) -> str:
        """The text with each mention replaced."""
        pieces, done = [], 0
        for mention in sorted(self.mentions(text), key=lambda found: (found.start, -found.end)):
            if mention.start >= done:
                pieces += [text[done : mention.start], ERASED]
            done = max(done, mention.end)
        return "".join(pieces) + text[done:]

    def _find_addresses(self, text: str) -> Iterator[Mention]:
        if not self._addresses:
            return
        spans = [match.span() for match in _ADDRESS.finditer(text)] if "@" in text else []
        # A chat id or a handle counts as an address where it is all of a field.
        for start, end in spans or ([(0, len(text))] if len(text) <= 100 else []):
            for digest in {keyed_digest(self._key, f) for f in forms_of(text[start:end])} & self._addresses:
                yield Mention(Kind.ADDRESS, digest, start, end)

    def _find_names(self, text: str) -> Iterator[Mention]:
        key, lengths = self._key, self._lengths
        if not any(_hint(key, word) in lengths for word in set(_WORD.findall(text))):
            return
        words = list(_WORD.finditer(text))
        for index, first in enumerate(words):
            for length in lengths.get(_hint(key, first[0]), ()):
                phrase = words[index : index + length]
                digest = keyed_digest(key, " ".join(_folded(word[0]) for word in phrase))
                for kind in self._names.get(digest, ()):
                    if kind in {Kind.NAME, Kind.NUMBER} or _reads_as_a_name(kind, words, index):
                        yield Mention(kind, digest, first.start(), phrase[-1].end())


def may_be_a_word(text: str, mention: Mention) -> bool:
    """Two characters that run on into others may well be an everyday word, as 黎明 is in 黎明时分."""
    is_short = re.fullmatch(f"[{_UNSPACED}]{{2}}", text[mention.start : mention.end])
    around = text[mention.start - 1 : mention.start] + text[mention.end : mention.end + 1]
    return bool(is_short and re.search(f"[{_UNSPACED}]", around)) and not (
        text.startswith(_AFTER_A_NAME, mention.end)
        or text.endswith(_BEFORE_AN_UNSPACED_NAME, 0, mention.start)
    )


def _is_number(handle: str) -> bool:
    """A chat id or a telephone number, long enough not to be something else's number too."""
    return len(handle) >= 7 and any(character.isdigit() for character in handle)


def _reads_as_a_name(kind: Kind, words: list[re.Match[str]], index: int) -> bool:
    """`Mr. Duarte` and `Hi Ines` do. `will`, and the `Ines` of `Ines Costa`, do not."""
    word = words[index]
    if word[0].islower():
        # A tag or a user name has no capitals to go by.
        return len(words) == 1 or (kind is Kind.WORD and bool(_JOINED.match(word.string, word.end())))
    if kind is Kind.WORD:
        return True
    before = words[index - 1] if index else None
    after = words[index + 1] if index + 1 < len(words) else None
    # A field of a few words is a name by itself, such as "Costa, Ines".
    joints = {" ", ".", "_", "-", ", " if len(words) <= 3 else " "}
    if (
        after
        and after[0][0].isupper()
        and after[0] != "I"
        and word.string[word.end() : after.start()] in joints
    ):
        return False
    if before and before[0][0].isupper() and word.string[before.end() : word.start()] in joints:
        return before[0].casefold() in _BEFORE_A_NAME
    return True


def _person_spellings(name: str) -> Iterator[tuple[Kind, list[str]]]:
    written = _WORD.findall(name)
    words = [_folded(word) for word in written]
    if len(words) > 1:
        yield Kind.NAME, words
    if re.search(f"[{_UNSPACED}]", name):
        return
    proper = [
        _folded(w) for w in written if w.isalpha() and len(w) > 1 and w.casefold() not in _BEFORE_A_NAME
    ]
    if len(proper) > 1:
        ends = [proper[0], proper[-1]]
        yield from ((Kind.NAME, order) for order in (proper, ends))
        yield from ((Kind.WORD, order) for order in (ends[::-1], [*proper[-1:], *proper[:-1]]))
        if len(joined := "".join(w for w in written if w.isalpha())) > 7:
            yield Kind.NAME, [_folded(joined)]
    yield from ((Kind.PART, [word]) for word in proper if len(word) > 2 or len(proper) == 1)


def _company_spellings(name: str) -> Iterator[tuple[Kind, list[str]]]:
    written = _WORD.findall(name)
    if len(written) > 1 and written[0].casefold() == "the":
        yield from _company_spellings(" ".join(written[1:]))
    # Without its legal form too, which `name_key` leaves out.
    spans = [match.end() for match in _WORD.finditer(name)]
    for count in range(len(written), 0, -1):
        if count == len(written) or name_key(name[: spans[count - 1]]) == name_key(name):
            words = [_folded(word) for word in written[:count]]
            if count > 1 or (len(words[0]) > 1 and not words[0].isdigit()):
                yield Kind.NAME if count > 1 else Kind.WORD, words


@lru_cache(maxsize=100_000)
def _folded(word: str) -> str:
    return name_key(word[:100]).casefold()


@lru_cache(maxsize=100_000)
def _hint(key: str, word: str) -> str:
    return keyed_digest(key, f"first {_folded(word)}")[:4]
