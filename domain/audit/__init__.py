"""The record of who looked, exported or was refused, and signed checkpoints."""
