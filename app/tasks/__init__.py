"""What each task adds to the window."""
