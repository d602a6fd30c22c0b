"""People's corrections as the labelled table that `caseledger score` reads."""

import re
from collections.abc import Iterable

from adapters.reports.spreadsheets import to_csv
from application.findings.corrections import Correction
from domain.text import HAN

CORRECTIONS_FILE = "corrections.csv"
COLUMNS = ("source", "language", "party", "text", "expected", "unsure", "complaint")


def corrections_csv(corrections: Iterable[Correction]) -> bytes:
    rows = (
        (
            "corrections",
            "zh" if re.search(f"[{HAN}]", one.text) else "en",
            one.party or "document",
            one.text,
            ";".join(one.expected),
            ";".join(one.unsure),
            "" if one.complaint is None else str(one.complaint).lower(),
        )
        for one in corrections
    )
    return to_csv(COLUMNS, rows)
