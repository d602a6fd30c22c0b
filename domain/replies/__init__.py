"""Replies to customers: their kinds, their templates and the checks on their text."""
