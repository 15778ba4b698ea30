"""What each paper adds to the analysis of its task. A folder is named after the task's kind."""
