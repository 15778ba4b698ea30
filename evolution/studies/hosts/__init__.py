"""Running a study, on this machine's cores or on a cluster."""
