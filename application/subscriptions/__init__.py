"""Tells other systems of events, by webhook or stream."""
