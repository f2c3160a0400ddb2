"""Runs Haxe's own suites on any build of the compiler, offline, and counts its work."""
