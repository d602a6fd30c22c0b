"""Reads a contract's text, and proposes terms for a manager to confirm."""
