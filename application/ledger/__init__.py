"""Reading the ledger at a position, and changing it under its lock."""
