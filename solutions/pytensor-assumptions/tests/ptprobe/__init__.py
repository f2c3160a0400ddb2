"""What runs in one process with the submission. It holds no expected answer to a graph."""
