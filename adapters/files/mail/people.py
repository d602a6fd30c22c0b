"""Who wrote a mail, to whom, and whether a person did."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from adapters.files.layout import one_line
from adapters.files.mail.decoding import decode_words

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
    r"|abwesenheitsnotiz|自动[回答][复覆]|自動回[覆復]|自動応答|系统退信|退信|未送达)\s*([:：(]|- |$)"
    r"|delivery status notification|undelivered mail returned"
    r"|mail delivery (failed|failure)|failure notice$)",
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
    """`Precedence: bulk` and `list` do not count: a group address puts them on customers' mail."""
    return (
        is_bounce(headers)
        or not re.match(r"no\b|$", headers.get("auto-submitted", "").lower())
        or headers.get("return-path", "").replace(" ", "") == "<>"
        or any(headers.get(name, "").lower() == "auto_reply" for name in ("precedence", "x-precedence"))
        or any(headers.get(name, "no").lower() != "no" for name in ("x-autoreply", "x-autorespond"))
        or headers.get("x-apple-action", "").lower() == "vacation"
        or bool(_AUTOMATIC_SUBJECT.match(subject))
    )
