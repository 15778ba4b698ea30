"""MuJoCo's equations on lanes."""
