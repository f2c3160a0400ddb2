"""Build a navigation engine for the Cortex-M4F and replay drives through it."""
