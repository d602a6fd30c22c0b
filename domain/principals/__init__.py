"""The people and systems that act, with their roles and tokens."""
