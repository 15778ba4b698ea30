"""The tabs that look inside the followed run: its map, its front, its lineage and its cases."""
