"""Quality diversity: algorithms that keep the best controller for each kind of behaviour."""
