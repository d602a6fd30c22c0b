"""Taking in and filing messages."""
