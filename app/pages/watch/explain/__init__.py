"""Steps through a real lexicase selection event."""
