"""The hidden verifier of cahn-hilliard."""
