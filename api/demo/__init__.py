"""The example that `serve --demo` loads. Its people and companies are made up."""
