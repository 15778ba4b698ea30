"""NEAT. neat-python does the evolving, and is imported only when a run needs it."""
