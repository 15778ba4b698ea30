"""Robots made from a few settings: a trunk, and pairs of mirrored legs."""
