"""Marks English and Chinese text with signals, cues, demands, amounts, channels and topics."""
