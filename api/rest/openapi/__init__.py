"""Completes the OpenAPI document that FastAPI derives from the routes."""
