"""Text from photos and calls. The engines are optional extras, imported only when they run."""
