"""One mail from the mailbox, with what our own mail server found out about its sender."""

import hashlib
import re

from adapters.files.mail.mime import parse_mime
from adapters.files.mail.reader import read_saved
from adapters.signatures import BINARY
from application.inbox.ports import Arrival, Mail, Unusable
from application.readers.ports import File, FileContents, FileKind, ReadOptions
from application.readers.rows import MessageRow
from domain.accounts.identifiers import domain_of
from domain.delivery.channels import Channel
from domain.routing.speakers import Proof

MAX_FORWARDED = 50

_QUOTED = re.compile(r'\\.|"(?:\\.|[^"\\])*+"?|[()]|[^\\"()]++', re.DOTALL)
_READ_LATER = FileContents(FileKind.UNKNOWN, BINARY, "none")


def read_mail(content: bytes, authserv_id: str | None) -> Mail:
    original = File("mail.eml", content)
    try:
        letter = parse_mime(content)
        contents = read_saved(letter, ReadOptions(), lambda _: _READ_LATER)
    except Exception:
        # Whatever is wrong with this mail, it must not hold up the next.
        return unusable_mail(content, "unreadable")
    own, *forwarded = (row.value for row in contents.rows if isinstance(row.value, MessageRow))
    proof = proof_of(letter.headers.get("authentication-results", ""), authserv_id, own.sender)
    earlier = re.findall(r"<[^<>\s]{1,498}>", letter.headers.get("references", ""))
    # A forged mail must not reach a customer's case by forwarding "their" mail either.
    relayed = Proof.FAILED if proof is Proof.FAILED else Proof.RELAYED
    arrivals = [
        Arrival(own, proof, tuple(dict.fromkeys(filter(None, [own.in_reply_to, *reversed(earlier)])))),
        *(Arrival(row, relayed, tuple(filter(None, [row.in_reply_to]))) for row in forwarded[:MAX_FORWARDED]),
    ]
    return Mail(original, tuple(arrivals), tuple(file for file, _ in contents.attachments), contents.reader)


def unusable_mail(content: bytes, cause: str) -> Mail:
    head = re.split(rb"\r?\n\r?\n", content[:20_000], maxsplit=1)[0].decode(errors="replace")
    update = Unusable(Channel.EMAIL.value, cause, head, hashlib.sha256(content).hexdigest())
    return Mail(File("mail.eml", content), (), unusable=update)


def proof_of(results: str, authserv_id: str | None, sender: str | None) -> Proof:
    """By the topmost Authentication-Results (RFC 8601), if it is our own server's."""
    server, *clauses = (clause.split() for clause in _without_remarks(results.casefold()).split(";"))
    if not authserv_id or server[:1] != [authserv_id.casefold()] or not (domain := domain_of(sender)):
        return Proof.UNCHECKED
    verdicts = {(clause[0], detail) for clause in clauses for detail in clause[1:]}
    if any(clause[:1] == ["dmarc=fail"] for clause in clauses):
        return Proof.FAILED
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
