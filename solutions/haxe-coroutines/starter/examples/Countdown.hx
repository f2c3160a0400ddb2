import haxe.coro.*;

class Countdown {
	static var waiting:Null<Continuation<Int>> = null;

	@:coroutine static function ask():Int {
		return Coroutine.suspend(continuation -> waiting = continuation);
	}

	@:coroutine static function countDown(left:Int):String {
		while (left > 0) {
			left -= ask();
			trace('$left left');
		}
		return "lift-off";
	}

	static function main() {
		Coroutine.start(() -> countDown(5), result -> trace(result));
		for (step in [2, 3]) {
			trace('giving $step');
			waiting.resume(step);
		}
	}
}
