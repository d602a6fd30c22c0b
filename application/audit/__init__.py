"""Replay, verification, checkpoints and bundles."""
