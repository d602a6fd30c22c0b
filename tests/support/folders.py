"""Evidence folders to run `analyze` on, and its outputs."""

import csv
import shutil
from decimal import Decimal

from api.demo import EXAMPLE


class Folder:
    """A copy of one of the example's days, whose facts a test may change."""

    def __init__(self, path, source):
        self.path = shutil.copytree(source, path, copy_function=shutil.copyfile)
        self.path.chmod(0o755)

    @classmethod
    def example(cls, tmp_path, day, name=None):
        return cls(tmp_path / (name or day), EXAMPLE / day)

    def replace(self, old, new, *names):
        paths = [self.path / name for name in names] or list(self.path.iterdir())
        assert any(old in path.read_text() for path in paths)
        for path in paths:
            path.write_text(path.read_text().replace(old, new))
        return self

    def append(self, name, text):
        with (self.path / name).open("a") as file:
            file.write(text)
        return self

    def without(self, *names):
        for name in names:
            (self.path / name).unlink()
        return self

    def __str__(self):
        return str(self.path)


class Outputs:
    def __init__(self, path):
        self.path = path
        self.findings, self.sla = (
            self._rows(name) for name in ("complaint_findings.csv", "sla_analysis.csv")
        )
        self.report = (path / "complaint_resolution_report.md").read_text()

    @property
    def types(self):
        return {row["finding_type"] for row in self.findings}

    @property
    def credit(self):
        columns = ("breach_type", "breach_count", "compensation_amount", "exemption_applies")
        rows = ([row[column] for column in columns] for row in self.sla)
        return [(kind, int(count), Decimal(amount), exempt) for kind, count, amount, exempt in rows]

    def _rows(self, name):
        with (self.path / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))
