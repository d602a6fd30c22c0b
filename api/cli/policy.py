"""Exporting and loading the policy."""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from adapters.policy_file import MAX_POLICY_BYTES, policy_yaml, read_policy_file
from api.cli.arguments import Commands, Parsers, known_at
from api.cli.ledger import operator_call
from api.cli.running import note, say, say_json
from application.policy import load_policy, read_policy, try_policy
from domain.refusals import InvalidInput


def register(parsers: Parsers) -> None:
    policy = Commands(parsers["policy"])
    export = policy.add("export", "Print the policy as commented YAML", _export, json=True)
    export.add_argument("--out", type=Path, metavar="FILE", help="write it to a file instead")
    export.add_argument("--known-at", type=known_at, metavar="X", help="as at this position or time")
    load = policy.add("load", "Change the settings that a YAML or JSON file names", _load, json=True)
    load.add_argument("file", help="the file, or - for standard input")
    load.add_argument("--reason", help="why; it is kept with the new version")
    load.add_argument("--replace", action="store_true", help="return every other setting to its default")
    load.add_argument("--dry-run", action="store_true", help="list what would change, and record nothing")


def _export(options: Namespace) -> None:
    with operator_call() as call:
        policy = read_policy(replace(call, known_at=options.known_at))
    text = policy_yaml(policy.rules, policy.version, policy.members)
    if options.out:
        options.out.write_text(text, encoding="utf-8")
        note(f"Wrote {options.out}")
    if options.json:
        say_json(policy.rules)
    elif not options.out:
        say(text.rstrip("\n"))


def _load(options: Namespace) -> None:
    with sys.stdin.buffer if options.file == "-" else Path(options.file).open("rb") as source:
        content = source.read(MAX_POLICY_BYTES + 4)
    root = None
    try:
        root = read_policy_file(content)
        with operator_call() as call:
            if options.dry_run:
                changed = try_policy(call, root.plain(), options.replace)
            else:
                changed = load_policy(call, root.plain(), options.reason, options.replace).changed
    except InvalidInput as error:
        line = f"line {root.at(tuple(error.field.split('.'))).line}: " if root and error.field else ""
        raise InvalidInput(f"{options.file}: {line}{error}") from None
    if options.json:
        say_json({"changed": changed, "dry_run": options.dry_run})
    elif changed:
        say(
            "\n".join(
                ["It would change:" if options.dry_run else "Changed:", *(f"  {path}" for path in changed)]
            )
        )
    else:
        say("The policy is unchanged.")
