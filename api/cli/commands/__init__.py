"""Each module here has a `register`, which adds its commands. It imports heavy modules only when run."""
