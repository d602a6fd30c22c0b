"""The settings that the source reads, found by parsing it."""

import ast
import re
from functools import cache

from api.settings import PREFIX
from tests.support.shared import ROOT

_PACKAGES = ("api", "adapters", "application")
_WORD, _WORDS = re.compile("[A-Z]+"), re.compile("[A-Z]+(_[A-Z0-9]+)+")


@cache
def settings_in_source():
    """Without their prefix."""
    names = set()
    for path in (path for package in _PACKAGES for path in (ROOT / package).rglob("*.py")):
        source = path.read_text()
        names |= set(re.findall(rf"\b{PREFIX}([A-Z][A-Z0-9_]*[A-Z0-9])\b", source))
        if "api.settings" in source:
            names |= _read_in(ast.parse(source))
    return {name.removeprefix(PREFIX) for name in names}


def _read_in(module):
    nodes = list(ast.walk(module))
    texts = _texts(nodes)
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    asked = _texts(a for call in calls if "settings" in ast.unparse(call.func).lower() for a in call.args)
    # In `_interval(settings, "NOTION")` the word is the start of names like f"{service}_SYNC_SECONDS".
    passed = _texts(a for call in calls if "settings" in map(ast.unparse, call.args) for a in call.args)
    endings = {text for text in texts if re.fullmatch("(_[A-Z]+)+", text)}
    return {
        *filter(_WORDS.fullmatch, texts),
        *filter(_WORD.fullmatch, asked),
        *(start + ending for start in filter(_WORD.fullmatch, passed) for ending in endings),
    }


def _texts(nodes):
    return {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
