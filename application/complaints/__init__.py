"""Regulated complaints: their particulars, responses and deadlines."""
