"""Measures the reference beside the oracle."""
