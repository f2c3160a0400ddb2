"""The verifier of haxe-coroutines."""
