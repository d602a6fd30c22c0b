"""Briefings and notices for staff."""
