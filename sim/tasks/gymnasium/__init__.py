"""Any registered Gymnasium environment, as a task."""
