package haxe.coro;

import haxe.Exception;
import haxe.coro.impl.Fiber;

/**
	`Coroutine<(a:A, b:B) -> R>` is the type of a function that is declared with
	`@:coroutine`. Such a function can suspend, and can only be called by
	another coroutine. A function expression is a coroutine without the metadata
	where one is expected.

	The static functions are the runtime on which all else is built. See `Coro`
	for tasks.
**/
final class Coroutine<F> {
	/**
		Runs `body` until it first suspends or ends. When it ends, its result goes
		to `onResult` or its exception to `onError`. Without `onError`, the
		exception is thrown to whoever started or last resumed it.

		`context` is what `Coroutine.context` returns within `body`.
	**/
	public static function start<T>(body:Coroutine<() -> T>, ?onResult:(result:T) -> Void, ?onError:(error:Exception) -> Void, ?context:Any):Void {
		new Fiber(body, onResult, onError, context).run();
	}

	/**
		A coroutine that hands a continuation to `register`, and waits for the
		continuation to be resumed. That may happen before `register` returns.

		If `register` throws, so does this call, and the continuation has no
		effect any more.
	**/
	public static function suspend<T>(register:(continuation:Continuation<T>) -> Void, caller:Caller):T {
		register(caller.fiber.suspend());
		return cast null;
	}

	/**
		A coroutine that returns, without suspending, the `context` that was given
		to `Coroutine.start`.
	**/
	public static function context(caller:Caller):Null<Any> {
		caller.fiber.top.result = caller.fiber.context;
		return null;
	}
}
