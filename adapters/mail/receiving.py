"""One mail from the mailbox, with what our own mail server found out about its sender."""

import hashlib
import re
from collections.abc import Iterator
from functools import partial
from itertools import count

from adapters.files.mail.marks import FORWARD_SUBJECT
from adapters.files.mail.mime import is_mime, parse_mime
from adapters.files.mail.outlook import MSG, as_mime, outlook_type
from adapters.files.mail.people import named_in
from adapters.files.mail.reader import message_ids, read_saved
from adapters.signatures import BINARY
from application.inbox.ports import Arrival, Mail, Unusable
from application.readers.ports import File, FileContents, FileKind, ReadOptions, UnreadableFile
from application.readers.rows import MessageRow
from domain.accounts.identifiers import domain_of
from domain.delivery.channels import Channel
from domain.routing.speakers import Proof

MAX_FORWARDED = 50
MAX_ENCLOSED = 10
MICROSOFT = "mx.microsoft.com"
"""Exchange Online, which mostly leaves its name out of its verdict."""

_QUOTED = re.compile(r'\\.|"(?:\\.|[^"\\])*+"?|[()]|[^\\"()]++', re.DOTALL)
_OF_A_GROUP = frozenset({"list-id", "x-original-from", "x-original-sender", "mailing-list"})
_TYPED_ADDRESS = re.compile(
    r"^[^:：@\n]{0,20}(?:mail|courriel|correo|from|邮箱|メール)[^:：@\n]{0,20}[:：][^@]{0,80}?"
    r"([\w.+-]{1,64}@[\w.-]{1,200}\w)",
    re.IGNORECASE | re.MULTILINE,
)
_READ_LATER = FileContents(FileKind.UNKNOWN, BINARY, "none")


def read_mail(content: bytes, authserv_id: str | None, mailbox: str | None = None) -> Mail:
    original = File("mail.eml", content)
    try:
        letter = parse_mime(content)
        contents = read_saved(letter, ReadOptions(), partial(_enclosed_mail, count()))
    except Exception:
        # Whatever is wrong with this mail, it must not hold up the next.
        return unusable_mail(content, "unreadable")
    own, *forwarded = (row.value for row in contents.rows if isinstance(row.value, MessageRow))
    headers = letter.headers
    shown = named_in(headers, "from", "sender").address
    proof = proof_of(headers.get("authentication-results", ""), authserv_id, shown)
    if shown != own.sender or not _OF_A_GROUP.isdisjoint(headers):
        # The verdict is on the group's address. Its own verdict on the writer can only count against them.
        has_failed = (
            "dmarc=fail" in _without_remarks(headers.get("x-original-authentication-results", "")).split()
        )
        proof = Proof.FAILED if has_failed else proof.unproven
    earlier = message_ids(headers.get("references", ""))
    # A forged mail must not reach a customer's case by forwarding "their" mail either.
    relayed = Proof.FAILED if proof is Proof.FAILED else Proof.RELAYED
    parents = tuple(dict.fromkeys(filter(None, [own.in_reply_to, *reversed(earlier)])))
    arrivals = [
        Arrival(own, proof, parents, passes_on=bool(forwarded or FORWARD_SUBJECT.match(own.subject or ""))),
        *(Arrival(row, relayed, tuple(filter(None, [row.in_reply_to]))) for row in forwarded[:MAX_FORWARDED]),
    ]
    typed = _TYPED_ADDRESS.search(own.text)
    return Mail(
        original,
        tuple(arrivals),
        tuple(file for file, _ in contents.attachments),
        contents.reader,
        carrier=shown if shown != own.sender else None,
        reply_to=named_in(headers, "reply-to").address,
        typed_address=typed[1] if typed else None,
        mailbox=mailbox,
    )


def _enclosed_mail(opened: Iterator[int], file: File) -> FileContents:
    """A mail that was forwarded as a file is a message now. Any other file is read by the worker."""
    is_outlooks = outlook_type(file.content) == MSG
    if not (is_outlooks or is_mime(file.content)) or next(opened) >= MAX_ENCLOSED:
        return _READ_LATER
    try:
        letter = parse_mime(as_mime(file.content) if is_outlooks else file.content)
    except UnreadableFile:
        return _READ_LATER
    return read_saved(letter, ReadOptions(), partial(_enclosed_mail, opened))


def unusable_mail(content: bytes, cause: str) -> Mail:
    head = re.split(rb"\r?\n\r?\n", content[:20_000], maxsplit=1)[0].decode(errors="replace")
    update = Unusable(Channel.EMAIL.value, cause, head, hashlib.sha256(content).hexdigest())
    return Mail(File("mail.eml", content), (), unusable=update)


def proof_of(results: str, authserv_id: str | None, sender: str | None) -> Proof:
    """By the topmost Authentication-Results (RFC 8601), if it is our own server's."""
    server, *clauses = (clause.split() for clause in _without_remarks(results.casefold()).split(";"))
    is_nameless = "=" in "".join(server[:1])
    if is_nameless:
        server, clauses = [MICROSOFT], [server, *clauses]
    is_ours = bool(authserv_id) and server[:1] == [(authserv_id or "").casefold()]
    # A writer gains nothing by forging their own failure, so Exchange's counts without being configured.
    if (is_ours or is_nameless) and any(clause[:1] == ["dmarc=fail"] for clause in clauses):
        return Proof.FAILED
    if not is_ours or not (domain := domain_of(sender)):
        return Proof.UNCHECKED
    verdicts = {(clause[0], detail) for clause in clauses for detail in clause[1:]}
    passes = {
        ("dmarc=pass", f"header.from={domain}"),
        ("dkim=pass", f"header.d={domain}"),
        ("dkim=pass", f"header.i=@{domain}"),
    }
    return Proof.IDENTIFIED if passes & verdicts else Proof.UNCHECKED


def _without_remarks(header: str) -> str:
    """Comments and quoted strings repeat what the sender wrote, which could look like a verdict."""
    kept, depth = [], 0
    for piece in _QUOTED.findall(header):
        if piece in "()":
            depth = max(0, depth + (1 if piece == "(" else -1))
            kept.append(" ")
        elif not depth:
            kept.append("_" if piece[0] in '"\\' else piece)
    return "".join(kept)
