"""Telegram's updates, and posting to it."""
