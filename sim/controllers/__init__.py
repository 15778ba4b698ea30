"""A controller, which is a genome with its network and task, and its file."""
