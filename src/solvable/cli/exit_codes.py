"""What the process's exit status means."""

PASSED = 0
FAILED = 1
USAGE = 2
INFRASTRUCTURE = 3
INTERRUPTED = 130
