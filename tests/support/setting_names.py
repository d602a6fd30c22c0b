"""The settings that the source reads."""

import re
from functools import cache

from api.settings import PREFIX, Settings
from tests.support.shared import ROOT


@cache
def settings_in_source():
    """Without their prefix. Those that a message or an adapter spells out count too."""
    paths = (
        path for package in ("api", "adapters", "application") for path in (ROOT / package).rglob("*.py")
    )
    spelt = re.findall(rf"\b{PREFIX}([A-Z][A-Z0-9_]*[A-Z0-9])\b", "".join(path.read_text() for path in paths))
    return {*spelt, *map(str.upper, Settings.model_fields)}
