"""Gathers what the ledger knows of each account, and ranks the accounts."""
