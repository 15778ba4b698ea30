"""One page for each activity."""
