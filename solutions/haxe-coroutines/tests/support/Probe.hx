import haxe.Exception;
import haxe.coro.*;

/** Helpers of the library suite. **/
class Probe {
	static var wake:Null<() -> Void> = null;

	public static function log(value:Any):Void {
		Out.line(Std.string(value));
	}

	/** Logs and returns `value`. **/
	public static function seen<T>(value:T):T {
		log(value);
		return value;
	}

	/** Logs `text@time`. **/
	@:coroutine public static function stamp(text:String):Void {
		log('$text@${Coro.now()}');
	}

	/** Suspends until `drive` has got control back, and then returns `value`. **/
	@:coroutine public static function pause<T>(value:T):T {
		return Coroutine.suspend(continuation -> wake = () -> continuation.resume(value));
	}

	/** Runs `body` to its end, and logs its result or `threw` and its exception. **/
	public static function drive<T>(body:Coroutine<() -> T>):Void {
		wake = null;
		Coroutine.start(body, result -> log(result), error -> log('threw ${describe(error)}'));
		while (wake != null) {
			final step = wake;
			wake = null;
			step();
		}
	}

	/** Runs `body` as a task, and logs `threw` and its exception if there is one. **/
	public static function run(body:Coroutine<(scope:Scope) -> Void>):Void {
		attempt(() -> Coro.run(scope -> {
			body(scope);
			0;
		}));
	}

	public static function attempt(action:() -> Void):Void {
		try {
			action();
		} catch (error:Exception) {
			log('threw ${describe(error)}');
		}
	}

	/** Logs `caught` and the exception of `action` if there is one. **/
	@:coroutine public static function guard(action:Coroutine<() -> Void>):Void {
		try {
			action();
		} catch (error:Exception) {
			log('caught ${describe(error)}');
		}
	}

	/** Throws, though its type does not say so. **/
	public static function fail(message:String):Int {
		throw new Exception(message);
	}

	public static function describe(error:Exception):String {
		if (error is CancellationException)
			return "cancelled";
		if (error is TimeoutException)
			return "timeout";
		if (error is ChannelClosedException)
			return "closed";
		if (error is DeadlockException)
			return "deadlock";
		return error is CoroutineException ? "misuse" : error.message;
	}
}
