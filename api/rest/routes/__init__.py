"""Each module here has a `routes`, which the app installs."""
