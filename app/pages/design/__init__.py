"""The Design activity: treatments, sweeps and what they will cost."""
