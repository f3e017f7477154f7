"""The HTML reports of the metrics routes."""
