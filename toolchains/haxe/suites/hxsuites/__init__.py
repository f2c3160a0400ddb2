"""Runs the suites that come with Haxe on any build of the compiler, offline."""
