"""Shows and perturbs an episode of any task."""
