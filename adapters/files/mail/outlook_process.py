"""A program: an Outlook .msg or a winmail.dat on standard input, the same mail as MIME on standard output.

Both formats state their own counts, which the libraries believe. Only a process can be held to a limit of
time and memory. It imports nothing of the project, so it starts quickly from any directory.
"""

import contextlib
import logging
import re
import sys
from collections.abc import Callable
from email.message import EmailMessage
from email.policy import default
from email.utils import format_datetime
from typing import Any

MAX_MEMORY_BYTES = 1024 * 1024 * 1024
TNEF_SIGNATURE = b"\x78\x9f\x3e\x22"

# MAPI's property ids.
_SUBJECT, _SENT, _RTF, _SHOWN_TO, _CLASS = 0x0037, 0x0039, 0x1009, 0x0E04, 0x001A
_NAMES, _ADDRESSES = (0x0042, 0x0C1A), (0x5D02, 0x0065, 0x5D01, 0x0C1F)
_IDS = {"Message-ID": 0x1035, "In-Reply-To": 0x1042, "References": 0x1039}
_FILE_NAMES, _RECIPIENT_KIND, _BLIND_COPY = (0x3707, 0x3704, 0x3001), 0x0C15, 3
_ENCLOSED = "__substg1.0_3701000D"

Property = Callable[[int], Any]


def _of_msg(message: Any) -> EmailMessage:
    from compressed_rtf import decompress

    properties = message.properties
    # Mail that never left Exchange has no headers of its own.
    headers = _headers(properties.str_prop_value, message.sent_date)
    shown = (
        one for one in message.recipients if one.properties.int_prop_value(_RECIPIENT_KIND) != _BLIND_COPY
    )
    headers["to"] = ", ".join(_person(one.name, one.email_address) for one in shown) or headers["to"]
    headers |= {name.lower(): value for name, value in message.message_headers.items()}
    rtf = properties.binary_prop_value(_RTF)
    mail = _mail(headers, message.body, lambda: message.html_body, lambda: rtf and decompress(rtf))
    for attachment in message.attachments:
        if enclosed := _enclosed(attachment):
            mail.add_attachment(_of_msg(enclosed))
        elif (content := attachment.file_bytes) is not None:
            _attach(
                mail, next(filter(None, map(attachment.properties.str_prop_value, _FILE_NAMES)), ""), content
            )
    return mail


def _enclosed(attachment: Any) -> Any:
    """The library has no call for an attached mail, whose properties start 8 bytes sooner."""
    from oxmsg import Message
    from oxmsg.properties import Properties

    for storage in attachment._storage.storages:
        if storage.name == _ENCLOSED and any(one.name.startswith("__properties") for one in storage.streams):
            message = Message(storage)
            vars(message)["_properties"] = Properties(storage, properties_header_offset=24)
            return message
    return None


def _of_tnef(tnef: Any) -> EmailMessage:
    def text(value: bytes | str | None) -> str | None:
        return value.decode(tnef.codepage or "cp1252", "replace") if isinstance(value, bytes) else value

    stated = {one.name: one.data for one in tnef.mapiprops}
    stated.setdefault(_SUBJECT, next((one.data for one in tnef.msgprops if one.name == tnef.ATTSUBJECT), ""))
    headers = _headers(stated.get, stated.get(_SENT))
    mail = _mail(headers, text(tnef.body), lambda: text(tnef.htmlbody), lambda: tnef.rtfbody)
    for attachment in tnef.attachments:
        if hasattr(attachment, "embed"):
            mail.add_attachment(_of_tnef(attachment.embed))
        else:
            # The library takes a short name for UTF-8, whatever the code page.
            attachment._name = text(attachment._name)
            _attach(mail, attachment.long_filename(), attachment.data)
    return mail


def _headers(stated: Property, sent: Any) -> dict[str, str]:
    name = next(filter(None, map(stated, _NAMES)), "")
    address = next((one for one in map(stated, _ADDRESSES) if one and "@" in one), "")
    is_robot = re.match(r"REPORT\.|IPM\.Note\.Rules\.", stated(_CLASS) or "", re.IGNORECASE)
    return {
        "from": _person(name, address),
        "to": stated(_SHOWN_TO) or "",
        "subject": stated(_SUBJECT) or "",
        "date": format_datetime(sent) if sent else "",
        "auto-submitted": "auto-replied" if is_robot else "",
    } | {header.lower(): stated(id) or "" for header, id in _IDS.items()}


def _person(name: str, address: str) -> str:
    """Exchange's own addresses, such as `/O=…`, reach nobody."""
    shown = '"{}"'.format(re.sub(r'["\\\0]', "", name)) if name else ""
    return f"{shown} <{address}>" if "@" in address else shown


def _mail(
    headers: dict[str, str],
    plain: str | None,
    html: Callable[[], str | None],
    rtf: Callable[[], bytes | None],
) -> EmailMessage:
    from striprtf.striprtf import rtf_to_text

    mail = EmailMessage(default.clone(utf8=True, refold_source="none"))
    for name, value in headers.items():
        if value and not name.startswith(("content-", "mime-")):
            mail.set_raw(name, " ".join(value.replace("\0", "").split()))
    text, subtype = (plain or "").replace("\0", "").strip(), "plain"
    if not text and (page := html()):
        text, subtype = page, "html"
    if not text and (formatted := rtf()):
        text = rtf_to_text(formatted.decode("latin-1"), errors="replace")  # type: ignore[no-untyped-call]
    mail.set_content(text.replace("\0", "").encode(errors="replace").decode(), subtype, cte="base64")
    return mail


def _attach(mail: EmailMessage, name: str, content: bytes) -> None:
    name = " ".join(name.replace("\0", "").split()) or "attachment"
    mail.add_attachment(content, "application", "octet-stream", filename=name)


def _converted(content: bytes) -> EmailMessage:
    if content.startswith(TNEF_SIGNATURE):
        from tnefparse import TNEF

        tnef = TNEF(content)
        if not all(one.good_checksum for one in tnef.objects[-1:]) or not tnef.objects:
            raise ValueError("cut short")
        return _of_tnef(tnef)
    from oxmsg import Message

    return _of_msg(Message.load(content))


if __name__ == "__main__":
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    logging.disable()
    sys.stdout.buffer.write(_converted(sys.stdin.buffer.read()).as_bytes())
