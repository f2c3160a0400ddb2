"""What every layer of the drivers uses on the host. None of it enters a task's bundle."""
