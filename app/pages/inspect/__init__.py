"""Replaying and perturbing one controller."""
