"""The ground and its obstacles, which every walking task shares."""
