"""The text that WhatsApp's "Export chat" writes, on Android and on iOS, in the phone's locale."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import pairwise, takewhile
from pathlib import PurePosixPath

from pydantic import ValidationError

from adapters.files.layout import one_line, tidy, unwrapped
from adapters.tables.dates import DateOrder, possible_orders, read_moment
from application.readers.ports import FileContents, FileKind, ReadOptions, UnreadableFile
from application.readers.rows import MessageRow, Numbered, Rejection
from domain.moments import parse_zone, placed
from domain.refusals import explain

READER = "whatsapp/1"

_TITLE_LINES = 4
_MARK = "\u200e"
"""iOS puts it before what WhatsApp wrote itself, and before a whole line that holds a file."""
_DIRECTIONS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_MORNING = r"a\.? ?m\.?|vorm\.|da manhã|da madrugada|上午|早上|凌晨|清晨|午前|오전|ص|öö"
_LATER = r"p\.? ?m\.?|nachm\.|da tarde|da noite|中午|下午|傍晚|晚上|午後|오후|م|ös"
_HALF = f"{_MORNING}|{_LATER}"
_STAMP = (
    r"(?P<day>\d{1,4}[-/.] ?\d\d?[-/.] ?\d{1,4})\.?[,،]? (?:(?:à|às|um|klo|kl\.|a las?) )?"
    rf"(?P<before>{_HALF})? ?(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
    rf" ?(?P<after>{_HALF})?"
)
_LAYOUTS = (re.compile(rf"\[{_STAMP}\] ", re.I), re.compile(rf"{_STAMP} [-–] ", re.I))
# A notice such as `Ann changed the subject to "Ovens: May"` has a colon too.
_SPOKEN = re.compile(r"(?P<author>[^:\"“«„]{1,100}):(?: |$)")
_FILE_NAME = r"[^<>:/\\\n]{1,255}\.[A-Za-z0-9]{2,5}"
_IOS_FILE = re.compile(rf"<[^<>:：\n]{{1,30}}[:：] ?({_FILE_NAME})>")
_ANDROID_FILE = re.compile(rf"\A({_FILE_NAME}) [(（][^()\d\n]{{2,30}}[)）]$", re.MULTILINE)
_PHONE = re.compile(r"\+\d[\d ()‐-―-]{5,25}")
_NAMED_CHAT = re.compile(r".*whatsapp", re.IGNORECASE)


@dataclass
class _Entry:
    line: int
    stamp: re.Match[str]
    author: str
    lines: list[str] = field(default_factory=list)
    is_notice: bool = False

    @property
    def day(self) -> str:
        digits = (str(unicodedata.decimal(c, c)) for c in self.stamp["day"] if c != " ")
        return "".join(digits)

    def moment(self, order: DateOrder | None) -> datetime:
        """Raises ValueError."""
        hour, minute, second = (int(self.stamp[part] or 0) for part in ("hour", "minute", "second"))
        if (half := self.stamp["before"] or self.stamp["after"]) and hour <= 12:
            hour = hour % 12 + (12 if re.fullmatch(_LATER, half, re.IGNORECASE) else 0)
        moment = read_moment(f"{self.day} {hour}:{minute:02}:{second:02}", order)
        if not isinstance(moment, datetime):
            raise ValueError("is not a date")
        return moment


def is_whatsapp(text: str) -> bool:
    return _layout(text) is not None


def read_whatsapp(text: str, name: str, options: ReadOptions) -> FileContents | None:
    if not (layout := _layout(text)):
        return None
    lines = re.split(r"\r\r\n|\r\n?|\n", unwrapped(text) if text.startswith("```") else text)
    entries = list(_entries(lines, layout))
    try:
        order = options.date_order or _date_order(entries)
    except UnreadableFile as doubt:
        return FileContents(FileKind.CHAT, "text/plain", READER, unread=str(doubt), malformed=True)
    stem = PurePosixPath(name.replace("\\", "/")).stem
    conversation = one_line(stem) if _NAMED_CHAT.match(stem) else None
    rows, rejected, seen = [], [], Counter[str]()
    for entry in entries:
        try:
            rows.append(Numbered(entry.line, _row(entry, entry.moment(order), conversation, options, seen)))
        except ValidationError as error:
            rejected.append(Rejection(row=entry.line, reason=explain(error)))
        except ValueError as error:
            rejected.append(Rejection(row=entry.line, reason=f"{entry.day!r} {error}"))
    chat = FileContents(FileKind.CHAT, "text/plain", READER, rows=tuple(rows), rejected=tuple(rejected))
    if title := tidy("\n".join(takewhile(lambda line: not layout.match(line), map(_plain, lines)))):
        return replace(chat, pages=(title,), warnings=("the lines above the first time are no message",))
    return chat


def _plain(line: str) -> str:
    return re.sub("[\xa0\u202f]", " ", _DIRECTIONS.sub("", line))


def _layout(text: str) -> re.Pattern[str] | None:
    """Someone may have typed a title above the chat. More than that makes it a letter that quotes one."""
    head = text[:20_000]
    lines = [line for line in _plain(head).splitlines() if line.strip()]
    for layout in _LAYOUTS:
        stamps = [stamp for line in lines if (stamp := layout.match(line))]
        authors = [said["author"] for s in stamps if (said := _SPOKEN.match(s.string, s.end()))]
        title = lines[: lines.index(stamps[0].string)] if authors else []
        is_titled = len(title) <= _TITLE_LINES and len(authors) > 1 and "@" not in "".join(title)
        if authors and (not title or is_titled) and (_MARK in head or not _is_log(stamps[0], authors)):
            return layout
    return None


def _is_log(stamp: re.Match[str], authors: Sequence[str]) -> bool:
    """A program's log has such lines too, but from INFO and ERROR, or with seconds after an ISO date."""
    if stamp["second"] and (stamp.re is not _LAYOUTS[0] or re.match(r"\[\d{4}-[\d-]+ ", stamp[0])):
        return True
    return any(re.search(r"\b(?:INFO|DEBUG|WARN(?:ING)?|ERROR|FATAL)\b", author) for author in authors)


def _entries(lines: Sequence[str], layout: re.Pattern[str]) -> Iterator[_Entry]:
    """A line with no stamp goes on with the message before it. One with no author is a join or the like."""
    entry = None
    for number, written in enumerate(lines, 1):
        line = _plain(written)
        if not (stamp := layout.match(line)):
            if entry:
                entry.lines.append(line)
            continue
        if entry:
            yield entry
        entry = None
        if said := _SPOKEN.match(line, stamp.end()):
            is_notice = layout is _LAYOUTS[0] and f": {_MARK}" in written[: said.end() + 10]
            is_notice = is_notice and not written.lstrip("\ufeff").startswith(_MARK)
            entry = _Entry(number, stamp, said["author"], [line[said.end() :]], is_notice)
    if entry:
        yield entry


def _date_order(entries: Sequence[_Entry]) -> DateOrder | None:
    """By the dates that work only one way, else by dots, else by the order in which time runs forward."""
    days = {entry.day: possible_orders(entry.day) for entry in entries}
    proofs = Counter(orders[0] for orders, _ in days.values() if len(orders) == 1)
    undecided = next((entry for entry in entries if len(days[entry.day][0]) == 2), None)
    if proofs or undecided is None:
        return proofs.most_common(1)[0][0] if proofs else None
    if days[undecided.day][1] == ".":
        return "dmy"
    both: tuple[DateOrder, ...] = ("dmy", "mdy")
    if len(forward := [order for order in both if _runs_forward(entries, order)]) == 1:
        return forward[0]
    raise UnreadableFile(
        f"{undecided.day!r} in line {undecided.line} could be day first or month first, and no line "
        "decides; pass --date-order dmy or --date-order mdy"
    )


def _runs_forward(entries: Sequence[_Entry], order: DateOrder) -> bool:
    with suppress(ValueError):
        moments = [entry.moment(order) for entry in entries]
        return all(earlier - later < timedelta(days=2) for earlier, later in pairwise(moments))
    return False


def _row(
    entry: _Entry, moment: datetime, conversation: str | None, options: ReadOptions, seen: Counter[str]
) -> MessageRow:
    text, author = tidy("\n".join(entry.lines)), one_line(entry.author.lstrip("~ "))
    # An export has no ids, and one minute may hold the same words twice. A longer export repeats both.
    content = hashlib.sha256(f"{moment} {author} {text}".encode()).hexdigest()[:24]
    seen[content] += 1
    files = [*_IOS_FILE.findall(text), *_ANDROID_FILE.findall(text)]
    return MessageRow(
        text=tidy(_ANDROID_FILE.sub("", _IOS_FILE.sub("", text))),
        author=author,
        sender="+" + re.sub(r"\D", "", author) if author and _PHONE.fullmatch(author) else None,
        channel="whatsapp",
        conversation=conversation,
        occurred_at=placed(moment, parse_zone(options.timezone)) if options.timezone else moment,
        source_id=f"{content}-{seen[content]}",
        automatic=entry.is_notice and not files,
        attachments=tuple(name.strip() for name in files),
    )
