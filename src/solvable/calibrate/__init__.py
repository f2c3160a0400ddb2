"""Measure solutions that must pass, and set time limits from what they take."""
