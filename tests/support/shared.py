"""Sample cases that are kept beside the repository, because their licences keep them out of it."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT.parent / "shared" / "cases"

needs_shared = pytest.mark.skipif(not CASES.is_dir(), reason="the sample cases in ../shared are absent")
