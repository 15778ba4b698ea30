"""The study file's tables."""
