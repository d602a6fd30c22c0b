"""Timers for SLA targets and commitments."""
