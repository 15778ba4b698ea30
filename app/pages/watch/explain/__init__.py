"""Steps through a real lexicase selection event."""

from app.pages.watch.explain.explainer import Explainer

__all__ = ["Explainer"]
