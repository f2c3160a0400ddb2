package haxe.coro.impl;

import haxe.Exception;

/** The continuation that `Coroutine.suspend` hands out. **/
@:noCompletion
final class Suspension<T> implements Continuation<T> {
	static inline var USED = -1;

	final fiber:Fiber;
	var epoch:Int;

	public function new(fiber:Fiber) {
		this.fiber = fiber;
		epoch = fiber.epoch;
	}

	public function resume(value:T):Void {
		if (claim()) {
			fiber.top.result = value;
			fiber.run();
		}
	}

	public function fail(error:Exception):Void {
		if (claim()) {
			fiber.unwind(error);
			fiber.run();
		}
	}

	// False if the coroutine has moved on, because the function that received this continuation threw.
	inline function claim():Bool {
		if (epoch == USED)
			throw new CoroutineException("This continuation has already been resumed");
		final isCurrent = epoch == fiber.epoch;
		epoch = USED;
		return isCurrent;
	}
}
