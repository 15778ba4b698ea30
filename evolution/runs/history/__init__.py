"""What a run remembers of its past, in bounded room: who descends from whom, and how each case went."""
