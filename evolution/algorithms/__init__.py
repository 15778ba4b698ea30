"""Algorithms, and the parts they are made of. A kind registers itself when its module is imported."""

from importlib import import_module

for module in ("genetic", "steady_state", "strategies", "cma", "neat"):  # in the order that forms list them
    import_module(f"{__name__}.{module}")
