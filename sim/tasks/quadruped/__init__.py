"""The wall-crossing quadruped of Moore and Stanton (2018)."""
