"""Algorithms, and the parts they are made of. A kind registers itself when its module is imported."""

from importlib import import_module

# In the order that forms list them.
for module in ("genetic", "steady_state", "strategies", "cma", "neat.algorithm"):
    import_module(f"{__name__}.optimisers.{module}")
for module in ("gated", "saved"):
    import_module(f"{__name__}.starts.{module}")
