"""The benchmark of haxe-coroutines."""
