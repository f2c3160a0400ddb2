"""One run of a task: solve, collect the artifacts, verify, and give a verdict."""
