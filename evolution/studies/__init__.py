"""Designs, the study file, and running one into the other."""
