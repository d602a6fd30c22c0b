"""Reads a reply's English and Chinese for figures, promises and admissions."""
