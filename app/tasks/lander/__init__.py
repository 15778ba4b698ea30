"""The lander's picture and tabs."""
