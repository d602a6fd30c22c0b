"""Finds the modules that register events, indexes, reactions, jobs, routes and commands."""

import pkgutil
from functools import cache
from importlib import import_module
from types import ModuleType


@cache
def modules(package: str, *endings: str) -> tuple[ModuleType, ...]:
    """Imports the modules under `package`, or those of them whose names end in one of `endings`."""
    found = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
    names = sorted(module.name for module in found if not module.ispkg)
    return tuple(import_module(name) for name in names if not endings or name.endswith(endings))
