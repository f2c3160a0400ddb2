import haxe.Exception;
import haxe.coro.*;

/** Helpers of the generated programs with tasks. **/
class Story {
	@:coroutine public static function say(text:String):Void {
		Out.line('${Coro.now()} $text');
	}

	public static function describe(error:Exception):String {
		return if (error is CancellationException) "cancelled" else if (error is TimeoutException) "timeout" else if (error is ChannelClosedException)
			"closed" else if (error is DeadlockException) "deadlock" else error.message;
	}

	public static function tell(body:Coroutine<(scope:Scope) -> Int>):Void {
		try {
			Out.line('result ${Coro.run(body)}');
		} catch (error:Exception) {
			Out.line('error ${describe(error)}');
		}
	}
}
