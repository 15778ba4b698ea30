"""The lunar lander of Akinci and Philippides (2019): Gymnasium's LunarLander-v3, and a fast engine that matches it."""
