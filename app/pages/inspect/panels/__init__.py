"""The tabs under the inspector's view."""
