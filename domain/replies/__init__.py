"""Replies to customers: their kinds, templates and checks, and their way from draft to delivery."""
