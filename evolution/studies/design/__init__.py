"""What a study is to run."""
