"""The example that `serve --demo` loads. Its people and companies are made up."""

from pathlib import Path

EXAMPLE = Path(__file__).parent / "harbour"
