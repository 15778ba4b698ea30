"""Neural networks: their shapes, and their compiled step."""
