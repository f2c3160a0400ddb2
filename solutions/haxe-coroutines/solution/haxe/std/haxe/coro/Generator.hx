package haxe.coro;

import haxe.Exception;
import haxe.coro.impl.Fiber;
import haxe.coro.impl.Thrown;

/**
	An iterator over the values that a coroutine yields.

	```haxe
	final squares = new Generator<Int>(yield -> for (i in 0...10) yield(i * i));
	```

	The body only runs while a value is asked for, and it must not wait for
	anything but `yield`. If it throws, so does `hasNext` or `next`, and the
	generator is exhausted.
**/
final class Generator<T> {
	static inline var PAUSED = 0;
	static inline var RUNNING = 1;
	static inline var HAS_VALUE = 2;
	static inline var EXHAUSTED = 3;

	final fiber:Fiber;
	var state = PAUSED;
	var value:Null<T> = null;

	public function new(body:Coroutine<(yield:Coroutine<(value:T) -> Void>) -> Void>) {
		// A primitive, because `Coroutine.suspend` would allocate for every value.
		function yield(value:T, caller:Caller):Void {
			if (caller.fiber != fiber || state != RUNNING)
				throw new CoroutineException("Only the running body of a generator can yield");
			this.value = value;
			state = HAS_VALUE;
			caller.fiber.park();
		}
		fiber = new Fiber(@:coroutine () -> body(yield), _ -> state = EXHAUSTED, fail, null);
	}

	/** Runs the body up to its next `yield`, unless a value is waiting already. **/
	public function hasNext():Bool {
		if (state == PAUSED) {
			state = RUNNING;
			fiber.run();
			if (state == RUNNING)
				fail(new CoroutineException("The body of a generator can only wait for yield"));
		} else if (state == RUNNING) {
			throw new CoroutineException("This generator is already running");
		}
		return state == HAS_VALUE;
	}

	/** The next value. Throws `CoroutineException` if there is none. **/
	public inline function next():T {
		if (state != HAS_VALUE)
			demandValue();
		state = PAUSED;
		return value;
	}

	/** Returns this generator, which makes it an `Iterable`. **/
	public inline function iterator():Generator<T> {
		return this;
	}

	function demandValue():Void {
		if (!hasNext())
			throw new CoroutineException("This generator is exhausted");
	}

	function fail(error:Exception):Void {
		state = EXHAUSTED;
		fiber.abandon();
		throw Thrown.original(error);
	}
}
