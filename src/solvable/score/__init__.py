"""Turn agents' runs into a leaderboard, and into the hours that a task should give."""
