"""Algorithms, and the parts they are made of. A kind registers itself when its module is imported."""

from importlib import import_module

# In the order that forms list them.
for module in ("genetic", "steady_state", "strategies", "cma", "neat.algorithm", "nsga2"):
    import_module(f"{__name__}.optimisers.{module}")
for module in ("optimisers.maps.map_elites", "optimisers.maps.cma_mae", "dalex", "informed"):
    import_module(f"{__name__}.{module}")
for module in ("gated", "saved"):
    import_module(f"{__name__}.starts.{module}")
