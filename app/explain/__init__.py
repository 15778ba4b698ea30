"""Steps through a real lexicase selection event."""

from app.explain.explainer import Explainer

__all__ = ["Explainer"]
