"""Every command, flag, route and code that a page names exists."""

import re

from api.cli.main import COMMANDS, parser_for
from tests.docs.pages import PAGES, blocks, spans
from tests.support.fixtures import sqlite_only
from tests.support.shared import ROOT
from tests.support.source import subcommands

SOURCE_FOLDERS = ("domain", "projections", "application", "adapters", "api", "benchmarks")
OTHER_PROGRAMS_NAMES = {"pg_dump", "histogram_quantile"}


def faults_of_command(parser, line):
    words = line.split()
    while subcommands(parser) and words and re.match("[a-z]", words[0]):
        names = words.pop(0).split("|")
        if unknown := [name for name in names if name not in subcommands(parser)]:
            return unknown
        parser = subcommands(parser)[names[0]]
    flags = set(re.findall(r"(?<![\w-])--[a-z-]+", line))
    required = {
        action.option_strings[0] for action in parser._actions if action.required and action.option_strings
    }
    is_whole = words and "…" not in words
    return sorted((flags - set(parser._option_string_actions)) | (required - flags if is_whole else set()))


def command_lines(page, groups):
    code = "".join(blocks(page, "sh", "console", "text")).replace("\\\n", " ")
    yield from re.findall(r"(?:^|\$ |\$\(|\| |-- |bin/|api |=\S+ )caseledger ([^#)>\n]+)", code, re.MULTILINE)
    for span in spans(page):
        if span == "caseledger manifest":  # A line of a signed note.
            continue
        if span.startswith("caseledger ") or (" " in span and span.split()[0] in groups):
            yield span.removeprefix("caseledger ")


def test_commands_and_flags_exist_and_no_required_flag_is_left_out():
    parser = parser_for(COMMANDS)
    lines = [(page, line) for page in PAGES for line in command_lines(page, subcommands(parser))]
    assert len(lines) > 80
    assert [(page, line, faults) for page, line in lines if (faults := faults_of_command(parser, line))] == []
    assert faults_of_command(parser, "audit export --cases KEY") == ["--cases", "--out"]


@sqlite_only
def test_routes_and_their_parameters_exist(api):
    served = [
        (
            method.upper(),
            re.sub("{.*?}", "{}", path),
            {one["name"] for one in operation.get("parameters", ())},
        )
        for path, operations in api.http.app.openapi()["paths"].items()
        for method, operation in operations.items()
    ]

    def exists(method, path, query):
        """A page may leave out a path's start, which it has given once."""
        end, asked = re.sub("{.*?}", "{}", path), set(re.findall(r"(\w+)=", query))
        return any(
            method in ("", verb) and whole.endswith(end) and asked <= known for verb, whole, known in served
        )

    route = re.compile(r"(?:(GET|POST|PUT|PATCH|DELETE) …?|(?=/v1/))(/[^?\s…]+)(\?\S*)?(?: |$)")
    named = [
        (page, *found.groups("")) for page in PAGES for span in spans(page) if (found := route.match(span))
    ]
    assert len(named) > 30
    assert [one for one in named if not exists(*one[1:])] == []


def test_codes_fields_and_metrics_are_in_the_source():
    files = [
        path
        for folder in SOURCE_FOLDERS
        for path in (ROOT / folder).rglob("*")
        if path.suffix in {".py", ".txt"}
    ]
    source = "".join(path.read_text() for path in files)
    # A refusal's code is made from the name of its class.
    classes = {re.sub("(?<!^)(?=[A-Z])", "_", name).lower() for name in re.findall(r"class (\w+)", source)}
    words = set(re.findall(r"\w+", source)) | classes | OTHER_PROGRAMS_NAMES

    def exists(name):
        metric = re.sub("_(bucket|count|total|info)$", "", name)
        is_metric = f"caseledger_{metric.removeprefix('caseledger_')}" in words
        return name in words or is_metric or f"imap_{name}" in words

    name = re.compile(r"(?<![\w/])[a-z]+(?:_[a-z]+)+(?![\w/]|\.py)")
    named = {(page, found) for page in PAGES for span in spans(page) for found in name.findall(span)}
    assert sorted((page, found) for page, found in named if not exists(found)) == []
