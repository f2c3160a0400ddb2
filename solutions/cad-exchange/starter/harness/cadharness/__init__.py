"""Builds assemblies with CadQuery, reads files without it, and compares the two."""
