"""Who wrote a mail, to whom, and whether a person did."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from adapters.files.layout import one_line
from adapters.files.mail.decoding import decode_words
from domain.accounts.identifiers import address_key, domain_of
from domain.accounts.mail_domains import is_free_mail
from domain.routing.speakers import is_unattended

# The standard library gives up on "Lee, Ann <a@b.c>; Bob [mailto:b@b.c]", which is how Outlook shows it.
_ENTRY = re.compile(
    r'(?:"(?:\\.|[^"\\]){0,300}+"|=\?[^?\s]{1,60}\?.\?[^?]*+\?=|\([^()]{0,300}+\)|<[^<>]{0,300}+>|[^,;；，、])++'
)
_ADDRESS = re.compile(r"(?<![\w.+=%-])[\w][\w.!#$%&'*+/=^`{|}~-]{0,127}+@[\w-]++(?:\.[\w-]++)*+")
_CLOSING = re.compile(
    r"((with )?(best|kind|kindest|warm|warmest|many) )?(regards|wishes|thanks)( (and|&) (best )?regards)?"
    r"|(yours )?(sincerely|faithfully|truly)( yours)?|thank you|best|cheers|respectfully|br|yours"
    r"|(un )?saludos?( cordiales)?|atentamente|gracias|cordialement|mit freundlichen grüßen|viele grüße"
    r"|此致|(此致\s*)?敬礼|谢谢|多谢|祝好|(顺[祝颂])?商祺",
    re.IGNORECASE,
)
_NOT_A_NAME = re.compile(
    r"\b(sent|the|team|support|service|department|again|please|you|ps)\b|[您你请部司的了]", re.I
)
_AUTOMATIC_SUBJECT = re.compile(
    r"(\[[^\]]{0,40}\]\s*)*"
    r"((auto(matic|mated)?[- ]?(reply|response)|out of (the )?office( auto-?reply| reply)?"
    r"|undeliverable( mail)?|returned mail|respuesta automática|automatische antwort|réponse automatique"
    r"|abwesenheitsnotiz|risposta automatica|resposta automática|automatisch antwoord|automatiskt? svar"
    r"|autosvar|odpowiedź automatyczna|автоматический ответ|자동 회신|自动[回答][复覆]|自動回[覆復]"
    r"|自動応答|系统退信|退信|未送达)\s*([:：(]|- |$)|delivery status notification|undelivered mail returned"
    r"|mail delivery (failed|failure)|failure notice$)",
    re.IGNORECASE,
)
_AWAY_SUBJECT = re.compile(
    r"^(\[[^\]]{0,40}\]\s*)*(out of (the )?office|ooo|away( from (the|my) (office|desk))?|on (vacation"
    r"|holiday|leave)|abwesend|abwesenheit|absente?|absence|fuera de la oficina|ausente|fuori (sede"
    r"|ufficio)|afwezig|休假|不在)\b\W*",
    re.IGNORECASE,
)
_ROBOTS = re.compile(r"\b(mailer-daemon|mail delivery (sub)?system)\b|(^|<)postmaster[@>]", re.IGNORECASE)


@dataclass(frozen=True)
class Person:
    name: str | None = None
    address: str | None = None


def people(header: str) -> Iterator[Person]:
    names: list[str] = []
    # Some programs encode the address along with the name.
    for entry in _ENTRY.findall(header if "@" in header and "=40" not in header else decode_words(header)):
        text = entry.replace("mailto:", "")
        bracketed = re.findall(r"<([^<>]*)>", text)
        found = _ADDRESS.findall(" ".join(bracketed)) or _ADDRESS.findall(re.sub(r"\([^()]*\)", "", text))
        found = found or _ADDRESS.findall(text)
        names.append(_name(text, found[-1] if found else ""))
        if found:
            yield Person(one_line(", ".join(filter(None, names))), one_line(found[-1]))
            names = []
    if any(names):
        yield Person(one_line(", ".join(filter(None, names))))


def addressed(headers: dict[str, str]) -> list[str]:
    readers = (person.address for name in ("to", "cc") for person in people(headers.get(name, "")))
    return list(dict.fromkeys(filter(None, readers)))


def named_in(headers: dict[str, str], *names: str) -> Person:
    """By the first of these headers that names someone."""
    return next((person for name in names for person in people(headers.get(name, ""))), Person())


def writer_behind(headers: dict[str, str]) -> Person | None:
    """A group or a web form sends under its own address, and names the writer in another header."""
    shown = named_in(headers, "from", "sender")
    carrier, original = address_key(shown.address or ""), named_in(headers, "x-original-from")
    if original.address and address_key(original.address) != carrier:
        return original
    writer = named_in(headers, "reply-to", "x-original-sender")
    if not writer.address or domain_of(writer.address) == domain_of(carrier) or is_bounce(headers):
        return None
    readers = {address_key(one) for one in addressed(headers)}
    others = readers - {address_key(writer.address)}
    # With nobody else to read it, the Reply-To is a list's own address.
    if not others:
        return None
    is_inside = {domain_of(one) for one in others} == {domain_of(carrier)} and not is_free_mail(
        domain_of(carrier)
    )
    name, via, _ = (shown.name or "").rpartition(" via ")
    if is_inside or via or carrier in readers or is_unattended(carrier):
        return Person(writer.name or name.strip("'") or None, writer.address)
    return None


def _name(entry: str, address: str) -> str:
    text = re.sub(r"<[^<>]*>", " ", entry)
    text = decode_words(text).replace(address, "")
    text = re.sub(r"\[\s*\]|\(\s*\)|<\s*>", "", re.sub(r"\\(.)", r"\1", text)).strip(" \t\"'“”<>")
    return text[1:-1] if text.startswith("(") and text.endswith(")") else text


def signed_name(text: str) -> str | None:
    """The name under "Regards," or the like."""
    lines = [line.strip() for line in text[-2000:].split("\n") if line.strip(" -")][-12:]
    for number in reversed(range(len(lines))):
        closing, _, beside = lines[number].replace("，", ",").partition(",")
        if _CLOSING.fullmatch(closing.strip(" !.！。")):
            name = (beside.strip() or "".join(lines[number + 1 : number + 2])).strip("-— ")
            if _is_name(name := re.split(r"[,，|]", name)[0].strip()):
                return name
    return None


def _is_name(text: str) -> bool:
    if re.fullmatch("[\u4e00-\u9fff]{2,4}", text):
        return not _NOT_A_NAME.search(text) and not _CLOSING.fullmatch(text)
    parts = text.split()
    if not 0 < len(parts) <= 4 or len(text) > 60 or _NOT_A_NAME.search(text):
        return False
    return parts[0][0].isupper() and parts[-1][0].isupper() and all(c.isalpha() or c in " -'’." for c in text)


def is_bounce(headers: dict[str, str]) -> bool:
    report = headers.get("content-type", "").lower().startswith("multipart/report")
    return report or "x-failed-recipients" in headers or bool(_ROBOTS.search(headers.get("from", "")))


def is_automatic(headers: dict[str, str], subject: str) -> bool:
    """A group or a form puts `Precedence: bulk` and `auto-generated` on what a person wrote."""
    submitted = headers.get("auto-submitted", "").lower()
    is_generated = (
        not re.match(r"no\b|$", submitted) or headers.get("return-path", "").replace(" ", "") == "<>"
    )
    is_bulk = headers.get("precedence", "").lower() in ("bulk", "junk") and "list-id" not in headers
    wants_no_answer = headers.get("x-auto-response-suppress", "").lower() == "all"
    # A person can type any subject, so it only bears out a header.
    sounds_automatic = bool(_AUTOMATIC_SUBJECT.match(subject) or _AWAY_SUBJECT.match(subject))
    is_likely = (sounds_automatic and (is_bulk or wants_no_answer)) or (
        is_bulk and wants_no_answer and "in-reply-to" in headers
    )
    return (
        is_bounce(headers)
        or submitted.startswith("auto-replied")
        or ((is_generated or is_likely) and not writer_behind(headers))
        or any(headers.get(name, "").lower() == "auto_reply" for name in ("precedence", "x-precedence"))
        or any(headers.get(name, "no").lower() != "no" for name in ("x-autoreply", "x-autorespond"))
        or headers.get("x-apple-action", "").lower() == "vacation"
    )
