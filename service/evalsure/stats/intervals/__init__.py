"""Ways to put an interval around a value."""
