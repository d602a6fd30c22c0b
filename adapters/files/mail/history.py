"""Sets a mail's own words apart from the earlier mail that it quotes or forwards, going by its layout."""

import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass

from adapters.files.layout import tidy
from adapters.files.mail.letter import Letter, header_block, opens_mail, unglued
from adapters.files.mail.marks import ANSWERS_BELOW, FORWARD_SUBJECT, WROTE, marks_forward, marks_original
from adapters.files.mail.people import Person, addressed, people
from domain.accounts.identifiers import address_key, domain_of
from domain.accounts.mail_domains import is_free_mail
from domain.routing.wording import is_reply_subject

_OPENING = re.compile(r"(-+ )?(On|At|El|Le|Am|Em|Il|Op|Den|Dne|Dnia|W dniu) .*\d|在.*\d|\d{4}[-/年]")
_STAMP = re.compile(r"\d:\d\d|\S@\S")
_RULE = re.compile(r"[-_=—]{5,}")
# ">50 units failed" and ">= 4 hours" are the writer's own.
_QUOTED = re.compile(r" {0,3}>(?![\d=$€£¥])")
_WHEN = re.compile(
    r"(?:\b[A-Z][a-z]{2,8} (?=\d\d?, ))?\d.{4,40}?\d[:.]\d\d(?::\d\d)?(?![\d.])(?:\s?[AP]M)?(?: [+-]\d{4})?"
)
_TAGGED = re.compile(r"[>\s]*+[\[<(]([^\]>)\n]{2,40})[\]>)]:?\s*\S")
_ANSWERS_IN_HISTORY = "answers may have been typed into the earlier mail that it quotes; read `quoted` too"


@dataclass(frozen=True)
class Body:
    own: str
    quoted: str = ""
    forwarded: Letter | None = None
    warning: str | None = None


def split_history(text: str, subject: str, headers: dict[str, str]) -> Body:
    lines = [part for line in text.split("\n") for part in unglued(line)]
    is_forward = bool(FORWARD_SUBJECT.match(subject))
    is_reply = is_reply_subject(subject)
    own, quoted, rest, is_marked = _sorted(lines, is_forward, is_reply or "in-reply-to" in headers)
    while own and (not own[-1].strip() or (rest and _RULE.fullmatch(own[-1].strip()))):
        own.pop()

    def is_news(letter: Letter) -> bool:
        # "VS:" is a forward in Danish, and a reply in Finnish.
        return is_marked or (
            not _is_answered(letter, headers, is_forward and not is_reply) and (is_forward or not is_reply)
        )

    if forwarded := _forwarded(rest or quoted, is_news):
        return Body(tidy("\n".join(own)), tidy("\n".join(quoted if rest else [])), forwarded)
    answers = _answers(rest, next(people(headers.get("from", "")), Person()))
    words = tidy("\n".join(own))
    may_hide = (rest or quoted) and not answers and (not words or ANSWERS_BELOW.search(words))
    return Body(
        tidy("\n".join([words, *(rest[number].lstrip("> ") for number in answers)])),
        tidy("\n".join(quoted + [line for number, line in enumerate(rest) if number not in answers])),
        warning=_ANSWERS_IN_HISTORY if may_hide else None,
    )


def _sorted(
    lines: list[str], is_forward: bool, is_reply: bool
) -> tuple[list[str], list[str], list[str], bool]:
    """The writer's lines, the quoted ones among them, all from an earlier mail on, and if it is a forward."""
    own: list[str] = []
    quoted: list[str] = []
    number = 0
    while number < len(lines):
        line = lines[number]
        bare = (
            line.lstrip("> ") if not (is_reply or quoted) or (is_forward and not quoted) else line
        ).strip()
        if (marked := marks_forward(bare)) or marks_original(bare) or opens_mail(lines, number):
            return own, quoted, lines[number:], marked
        length = _attribution_length(lines, number)
        if length and not _is_quoted_next(lines, number + length):
            return own, quoted, lines[number:], False
        # A mail that answers nothing has nothing to quote, so its `>` is only an indent.
        is_quoted = length or (_QUOTED.match(line) and (is_reply or is_forward or quoted))
        (quoted if is_quoted else own).extend(lines[number : number + (length or 1)])
        number += length or 1
    return own, quoted, [], False


def _is_answered(letter: Letter, headers: dict[str, str], is_forward: bool) -> bool:
    """A reply goes to whom it quotes, and a forward to someone else."""
    writer = next(people(letter.headers["from"]), Person()).address
    if is_forward or not writer:
        return not is_forward
    parties = [*addressed(headers), *(one.address or "" for one in people(headers.get("from", "")))]
    domain = domain_of(writer)
    is_colleague = not is_free_mail(domain) and domain in map(domain_of, parties)
    return is_colleague or address_key(writer) in map(address_key, parties)


def _answers(history: list[str], writer: Person) -> dict[int, None]:
    """The lines of the mail answered that bear the writer's name or initials, as in "[Ann] Yes"."""
    names = re.findall(r"\w+", (writer.name or "").casefold())
    tags = {*names, " ".join(names), "".join(name[0] for name in names)}
    found: dict[int, None] = {}
    for number, line in enumerate(history):
        if number > 3 and (opens_mail(history, number) or _attribution_length(history, number)):
            break
        if (tagged := _TAGGED.match(line)) and tagged[1].casefold() in tags:
            found[number] = None
    return found


def _attribution_length(lines: list[str], number: int) -> int:
    """How many lines "On Monday, Ann wrote:" takes here, if it starts here."""
    first = lines[number].strip()
    if not first or len(first) > 300 or _QUOTED.match(first):
        return 0
    if WROTE.search(first):
        # "On 3 May your engineer wrote:" may lead into a quotation of one line, with the complaint after it.
        return int(bool(_STAMP.search(first)) or _is_quoted_next(lines, number + 1))
    if _OPENING.match(first) and _STAMP.search(first) and not first.endswith((".", "!", "?", "。")):
        for length in (2, 3):
            wrapped = [line.strip()[:300] for line in lines[number : number + length]]
            if all(wrapped) and not _OPENING.match(wrapped[-1]) and WROTE.search(" ".join(wrapped)):
                return length
    return 0


def _is_quoted_next(lines: list[str], number: int) -> bool:
    return bool(_QUOTED.match(next((line for line in lines[number : number + 4] if line.strip("> ")), "")))


def _forwarded(lines: list[str], is_news: Callable[[Letter], bool]) -> Letter | None:
    letter = _under_headers(lines) or _under_attribution(lines)
    return letter if letter and is_news(letter) else None


def _under_headers(lines: list[str]) -> Letter | None:
    for start in range(min(5, len(lines))):
        if _attribution_length(lines, start):
            break
        if header_block(_unquoted(lines[start : start + 30]), 0):
            plain = _unquoted(lines[start:])
            headers, end = header_block(plain, 0) or ({}, 0)
            return Letter(headers, _body(plain[end:]))
    return None


def _under_attribution(lines: list[str]) -> Letter | None:
    """Outlook for the Mac announces a forward just as it does a reply."""
    for start in range(min(3, len(lines))):
        if length := _attribution_length(lines, start):
            line = " ".join(lines[start : start + length])
            when = _WHEN.search(line)
            address = next(people(line), Person()).address
            if not address:
                break
            before = line[: line.index(address) if address in line else 0]
            name = re.search(r'["“„«]\s*([^"“”„«»]+)["”“»]', before) or re.search(
                r"\d[:.]\d\d(?:\s?[AP]M)?,? ([^\d<>,]+)<", before
            )
            headers = {"from": f"{name[1] if name else ''} <{address}>", "date": when[0] if when else ""}
            return Letter(headers, _body(lines[start + length :]))
    return None


def _body(lines: list[str]) -> str:
    """Without the `>` or the indent that the forwarder's program put before every line."""
    filled = [line for line in lines if line.strip()]
    if filled and all(line.lstrip().startswith(">") for line in filled[:3]):
        lines = [re.sub(r"^\s*> ?", "", line) for line in lines]
    return textwrap.dedent("\n".join(lines))


def _unquoted(lines: list[str]) -> list[str]:
    depth = re.match(r"(> ?)*", lines[0])
    prefix = re.compile(rf"^(> ?){{0,{depth[0].count('>') if depth else 0}}}")
    return [prefix.sub("", line) for line in lines]
