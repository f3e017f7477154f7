"""Speed and memory, measured against a real server beside its peers."""
