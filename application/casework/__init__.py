"""Closing, merging and moving, which reach across cases, replies and money."""
