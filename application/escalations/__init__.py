"""Asking someone with more authority, and their answer."""
