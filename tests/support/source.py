"""Finds things in the source by what they are, wherever they live."""

import argparse
import pkgutil
from functools import cache
from importlib import import_module


@cache
def modules_in(package):
    found = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
    return [import_module(module.name) for module in found if not module.name.endswith("__main__")]


def instances_in(package, kind):
    """Each once, though several modules import it."""
    values = (value for module in modules_in(package) for value in vars(module).values())
    return list({id(value): value for value in values if isinstance(value, kind)}.values())


def subcommands(parser):
    choosers = [action for action in parser._actions if isinstance(action, argparse._SubParsersAction)]
    return choosers[0].choices if choosers else {}
