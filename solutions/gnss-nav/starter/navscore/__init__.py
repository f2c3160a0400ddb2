"""Turns drives into engine inputs and engine outputs into figures, as the verifier does."""
