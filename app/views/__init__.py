"""Pictures of episodes: one scene for each task, and the widget that shows them."""
