"""Asking a language model, for those who have one. It only proposes."""
