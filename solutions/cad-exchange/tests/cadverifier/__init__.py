"""The hidden verifier of cad-exchange."""
