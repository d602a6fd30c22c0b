from pathlib import Path

EXAMPLE = Path(__file__).parent / "harbour"
