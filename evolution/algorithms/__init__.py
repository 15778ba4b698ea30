"""Algorithms, and the parts they are made of. A kind registers itself when its module is imported."""

from evolution.algorithms import genetic, lexicase, schedules, steady_state, strategies

__all__ = ["genetic", "lexicase", "schedules", "steady_state", "strategies"]
