"""One run: its treatment, its generations, its checkpoints and its champions."""
