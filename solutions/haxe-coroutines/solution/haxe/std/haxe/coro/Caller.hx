package haxe.coro;

import haxe.coro.impl.Fiber;

/**
	The type of the parameter that the compiler adds to every coroutine. It
	appears in error messages, but user code has no reason to name it.

	A function that declares such a parameter itself is a primitive: it is
	called like a coroutine, but its body is not transformed. Whatever it
	returns is ignored, and the result of the call is the one that it leaves in
	the fiber.
**/
@:noCompletion
abstract Caller(Fiber) {
	public var fiber(get, never):Fiber;

	inline function get_fiber():Fiber {
		return this;
	}
}
