"""Each module here has a `wire`, which gives the ledger adapters for some of its ports."""
