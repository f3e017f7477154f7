"""The worker processes, which have a memory cap and can be stopped."""
