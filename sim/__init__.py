"""Tasks, controllers and physics. Knows nothing of evolution or of Qt."""
