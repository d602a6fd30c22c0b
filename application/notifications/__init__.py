"""Briefings and notices for staff, and the outbox that they share with replies."""
