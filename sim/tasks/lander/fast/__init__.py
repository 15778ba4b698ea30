"""LunarLander-v3's dynamics on lanes. It follows Box2D 2.3 in all that decides how an episode ends."""
