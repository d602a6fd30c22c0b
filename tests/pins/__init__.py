"""What users and stored ledgers rely on. `python -m tests.pins.record` records it again."""
