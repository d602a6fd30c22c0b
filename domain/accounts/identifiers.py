"""When two spellings are one mail address, phone number, postcode or mail domain."""

import re
import unicodedata

from domain.refusals import InvalidInput

_FEWEST_DIGITS = 6
_EXTENSION = re.compile(r"(?<=\d)[ ,;]*(?:ext?n?\.?|x|#|转)\s*(\d+)\s*$")
_PLACEHOLDER = re.compile(r"(?:no[-_.]?(?:e?mail|reply)|do[-_.]?not[-_.]?reply|none|unknown|n/a)(?:@|$)")
_ABROAD = re.compile(r"[^\d+]*(?:\+|00)")
_WHATSAPP_ID = re.compile(
    r"(?:whatsapp:\+?(?P<stated>\d+))|\+?(?P<number>\d+)(?::\d+)?@(?:s\.whatsapp\.net|c\.us)"
    r"|[\d:-]+@(?:g\.us|lid|broadcast|newsletter)",
    re.IGNORECASE,
)
# No calling code starts another, so its first digits say how long it is.
_CALLING_CODE = re.compile(r"[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3}")


def address_key(address: str) -> str:
    """Ignores letter case, spacing, a display name and a tag: `Ada <Ada+shop@…>` is `ada@…`."""
    bare = _compact(address).rpartition("<")[2].removesuffix(">").removeprefix("mailto:")
    mailbox, at, domain = bare.rpartition("@")
    return f"{mailbox.partition('+')[0] or mailbox}@{domain.rstrip('.')}" if at else bare


def is_placeholder(address: str) -> bool:
    """What gets typed where a form insists on an address. It is nobody's, so it joins and parts nobody."""
    return _PLACEHOLDER.match(address_key(address)) is not None


def is_chat_id(sender: str | None) -> bool:
    """WhatsApp's ids look like mail addresses, but no mail reaches them, and their domain is everybody's."""
    return _WHATSAPP_ID.fullmatch(sender or "") is not None


def as_contact(sender: str | None) -> str | None:
    """A sender as a contact would list them: a WhatsApp id is its phone number, if it holds one."""
    if not (id := _WHATSAPP_ID.fullmatch(sender or "")):
        return sender
    return f"+{number}" if (number := id["stated"] or id["number"]) else None


def domain_of(address: str | None) -> str:
    is_mail = address and "@" in address and not is_chat_id(address)
    return address_key(address).rpartition("@")[2] if address and is_mail else ""


def phone_key(number: str) -> str:
    """The digits, without a prefix for dialling. Empty for what can be nobody's number, such as "n/a"."""
    written = unicodedata.normalize("NFKC", number).casefold().replace("(0)", "")
    line, *extension = _EXTENSION.split(written)
    digits = "".join(str(int(digit)) for digit in re.findall(r"\d", line)).lstrip("0")
    if len(digits) < _FEWEST_DIGITS or len(set(digits)) == 1:
        return ""
    return "x".join([digits, *extension[:1]])


def is_phone(sender: str | None) -> bool:
    """A chat's user ids are digits too, so a sender is a phone number only with its plus."""
    return bool(sender and sender.startswith("+") and "@" not in sender and phone_key(sender))


def national_key(number: str) -> str:
    """The `phone_key` that a number with a calling code has at home. Empty for any other number."""
    key = phone_key(number)
    code = _CALLING_CODE.match(key) if _ABROAD.match(unicodedata.normalize("NFKC", number)) else None
    return key[code.end() :].lstrip("0") if code else ""


def same_phone(one: str, other: str) -> bool:
    """`+44 7700 900123` is `07700 900123`, and is not `+33 7700 900123`."""
    key, other_key = phone_key(one), phone_key(other)
    return bool(key and other_key) and (other_key in (key, national_key(one)) or key == national_key(other))


def require_reachable(email: str | None, phone: str | None) -> None:
    """For what a person types, who can mend a slip at once."""
    if email and not re.fullmatch(r"[^@\s]+@[^@\s.]+(?:\.[^@\s.]+)+", email):
        raise InvalidInput("is no mail address; write it like ada@example.com", "email")
    if phone and not phone_key(phone):
        raise InvalidInput(f"is no phone number; it needs at least {_FEWEST_DIGITS} digits", "phone")


def postcode_key(postcode: str) -> str:
    return _compact(postcode).replace("-", "")


def _compact(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())
