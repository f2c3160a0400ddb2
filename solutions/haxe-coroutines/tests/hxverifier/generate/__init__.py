"""Makes programs from a seed, with what they must print."""
