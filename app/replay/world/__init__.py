"""A robot on its terrain: in 3D or from the side, with the tabs that show its joints and its gait."""
