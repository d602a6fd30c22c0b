"""Scores an account from its facts. docs/health.md gives the formula."""
