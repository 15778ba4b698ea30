"""Engines run flat lists of episodes."""
