"""Find out whether a verifier can be fooled."""
