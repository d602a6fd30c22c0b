"""No route, page or command is left out of its list."""

from api.app import ROUTES
from api.cli.main import COMMANDS, parser_for
from api.console.routing import PAGES
from api.rest.routing import Routes
from tests.support.source import instances_in, modules_in, subcommands


def test_every_group_of_routes_is_listed_once():
    assert sorted(map(id, ROUTES)) == sorted(map(id, instances_in("api", Routes)))


def test_every_module_of_pages_is_listed():
    assert set(PAGES) == set(modules_in("api.console.pages"))


def test_every_module_of_commands_is_listed():
    declaring = {module.__name__ for module in modules_in("api.cli") if hasattr(module, "register")}
    assert declaring == {f"api.cli.{module}" for module, _ in COMMANDS.values()}


def test_every_listed_command_is_declared_by_the_module_that_it_names():
    for name in COMMANDS:
        parser = subcommands(parser_for([name]))[name]
        assert parser.get_default("run") or subcommands(parser), name
