"""Run many trials: packed by what they declare, stored as they finish, and resumable."""
