"""Neural controllers: their shapes, their files and their compiled step."""
