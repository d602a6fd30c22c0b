"""Backups, and moving a ledger between databases."""
