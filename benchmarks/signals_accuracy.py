"""Precision and recall of the signal reader on a labelled CSV with the columns party, text and expected.

Spaces or semicolons separate kinds. Those in an optional column `unsure` are not scored.

python -m benchmarks.signals_accuracy ../shared/cases/signals.csv --half held-out
"""

import argparse
import csv
import hashlib
from collections import Counter, defaultdict
from pathlib import Path

from adapters.signals.phrases import HAN
from adapters.signals.reader import SignalReader
from domain.signals import Party


def half_of(text: str) -> str:
    return "held-out" if hashlib.sha256(text.encode()).digest()[0] % 2 else "tuning"


def _kinds(cell: str) -> set[str]:
    return set(cell.replace(";", " ").split())


def _share(right: int, wrong: int) -> str:
    return f"{right / (right + wrong):.2f} ({right}/{right + wrong})" if right + wrong else "none"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--half", choices=["tuning", "held-out", "both"], default="tuning")
    parser.add_argument("--errors", action="store_true", help="list the mistakes, but never held-out ones")
    options = parser.parse_args()
    with options.file.open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if options.half in ("both", half_of(row["text"]))]

    reader = SignalReader()
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        expected = _kinds(row["expected"])
        found = {signal.kind.value for signal in reader.read(row["text"], Party(row["party"])).signals}
        for kind in (expected | found) - _kinds(row.get("unsure", "")):
            outcome = "missed" if kind not in found else "right" if kind in expected else "wrong"
            for group in ("All", "Chinese" if HAN.search(row["text"]) else "English", f"`{kind}`"):
                counts[group][outcome] += 1
            if options.errors and outcome != "right" and half_of(row["text"]) == "tuning":
                print(outcome, kind, row["party"], repr(row["text"]))

    print(f"{len(rows)} messages\n\n| | Precision | Recall |\n|---|---|---|")
    for group, n in sorted(counts.items()):
        print(f"| {group} | {_share(n['right'], n['wrong'])} | {_share(n['right'], n['missed'])} |")


if __name__ == "__main__":
    main()
