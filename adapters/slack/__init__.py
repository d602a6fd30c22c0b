"""Slack's events and clicks, and posting to it."""
