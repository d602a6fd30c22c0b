"""Checks the settings of outside services. A message names the setting, and never quotes a secret."""

import re
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import urlsplit

from api.settings import PREFIX, Settings
from domain.refusals import InvalidInput

T = TypeVar("T")


def parsed(settings: Settings, name: str, parse: Callable[[str], T]) -> T:
    try:
        return parse(settings.get(name) or "")
    except ValueError as error:
        raise InvalidInput(str(error), PREFIX + name) from None


def parse_token(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9:._-]+", text):
        raise ValueError("has a character that no token has; copy it again, without quotes")
    return text


def parse_web_url(text: str) -> str:
    try:
        parts = urlsplit(text)
        is_sound = parts.scheme in {"http", "https"} and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound:
        raise ValueError("must be an http or https URL")
    return text
