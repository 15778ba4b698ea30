"""What the inspector, the Results page and reports compute. Nothing here needs Qt."""
