"""Storing files, reading them, and giving them back."""
