"""Aggregates, events and rules. No I/O and no clock."""
