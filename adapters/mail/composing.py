"""Writes an envelope as a mail, in which whatever a user wrote stays text."""

import re
from email.header import Header
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime, formataddr, parseaddr

from application.delivery.ports import Envelope, Thread
from domain.delivery.channels import is_mailbox

_MESSAGE_ID = re.compile(r"<?([!-;=?-~]{1,250})>?")
_POLICY = SMTP.clone(refold_source="none", utf8=True)


def parse_sender(text: str) -> Address:
    name, address = parseaddr(text)
    if len(text.splitlines()) != 1 or not is_mailbox(address) or not address.rpartition("@")[0].isascii():
        raise ValueError("write it like Support <support@example.com>")
    return Address(name, addr_spec=ascii_domain(address))


def ascii_domain(address: str) -> str:
    local, _, domain = address.rpartition("@")
    return f"{local}@{domain.encode('idna').decode()}"


def message_id(envelope: Envelope, sender: Address) -> str:
    """The same on every attempt, so that a mailbox can tell a repeat."""
    return f"<{envelope.id}@{sender.domain}>"


def compose_mail(envelope: Envelope, sender: Address) -> bytes:
    headers = {
        "From": formataddr((sender.display_name, sender.addr_spec)),
        "To": ascii_domain(envelope.to),
        "Subject": _subject(envelope.subject or ""),
        "Date": format_datetime(envelope.date),
        "Message-ID": message_id(envelope, sender),
    }
    if envelope.thread:
        headers |= _threading(envelope.thread)
    # A relay may replace the Message-ID. An answer repeats the References, and so still names this mail.
    headers.setdefault("References", headers["Message-ID"])
    if envelope.internal:
        headers |= {"Auto-Submitted": "auto-generated", "Sensitivity": "Company-Confidential"}
    mail = EmailMessage(policy=_POLICY)
    for name, value in headers.items():
        # Parsing a header would decode whatever looks like an encoded word, a newline included.
        mail.set_raw(name, value)
    mail.set_content(envelope.text, cte="quoted-printable")
    return mail.as_bytes()


def _subject(text: str) -> str:
    line = " ".join(text.split())
    is_plain = line.isascii() and line.isprintable() and "=?" not in line
    return line if is_plain else Header(line, "utf-8", header_name="Subject").encode()


def _threading(thread: Thread) -> dict[str, str]:
    if (parent := _bracketed(thread.parent)) is None:
        return {}
    earlier = (_bracketed(id) for id in (thread.root, thread.grandparent) if id and id.startswith("<"))
    references = [*dict.fromkeys(id for id in earlier if id and id != parent), parent]
    return {"In-Reply-To": parent, "References": "\n ".join(references)}


def _bracketed(source_id: str) -> str | None:
    found = _MESSAGE_ID.fullmatch(source_id)
    return f"<{found[1]}>" if found and "@" in source_id and "=?" not in source_id else None
