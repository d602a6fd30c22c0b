"""Accounts, their contacts and their contracts."""
