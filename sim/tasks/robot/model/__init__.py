"""From a file to a compiled MuJoCo model, and what the task needs to know of it. MuJoCo is imported on first use."""
