"""Chooses the reader for a file that is imported."""
