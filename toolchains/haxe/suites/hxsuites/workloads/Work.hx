import haxe.coro.*;

/** Usage: node work.js SIZE SALT. work.js beside this file does the same with native generators. **/
class Work {
	static inline var MODULUS = 9973;

	static var waiting:Null<Continuation<Int>> = null;

	static function main() {
		final numbers:Array<Int> = js.Syntax.code("process.argv.slice(2).map(Number)");
		final size = numbers[0], salt = numbers[1];
		final results = [calls(size, salt), resumptions(size, salt), generators(size, salt), tasks(size >> 2, salt)];
		js.Syntax.code("console.log({0})", results.join(" "));
	}

	/** Calls that could suspend, and rarely do. **/
	static function calls(size:Int, salt:Int):Int {
		return feed(() -> {
			var sum = 0;
			for (i in 0...size >> 2)
				sum = (sum + descend(3, i + salt)) % MODULUS;
			sum;
		}, salt);
	}

	@:coroutine static function descend(depth:Int, value:Int):Int {
		if (depth == 0)
			return value % 16 == 0 ? ask() : value;
		return scramble(descend(depth - 1, value + 1));
	}

	@:coroutine static function scramble(value:Int):Int {
		return (value * 31 + 7) % MODULUS;
	}

	static function resumptions(size:Int, salt:Int):Int {
		return feed(() -> {
			var sum = 0;
			for (_ in 0...size) {
				try {
					sum = (sum * 3 + Coroutine.suspend(remember)) % MODULUS;
				} catch (_:String) {
					sum = 0;
				}
			}
			sum;
		}, salt);
	}

	static function generators(size:Int, salt:Int):Int {
		final source = new Generator<Int>(yield -> for (i in 0...size) yield(i + salt));
		final kept = new Generator<Int>(yield -> for (value in source) if (value % 3 != 0) yield(value * 2));
		var sum = 0;
		for (value in kept)
			sum = (sum * 3 + value) % MODULUS;
		return sum;
	}

	/** Four producers and one consumer. **/
	static function tasks(size:Int, salt:Int):Int {
		final channel = new Channel<Int>(2);
		return Coro.run(scope -> {
			for (producer in 0...4) {
				scope.async(_ -> for (i in 0...size >> 2) {
					channel.send(i * producer + salt);
					if (i % 4 == 0)
						Coro.yield();
				});
			}
			var sum = 0;
			for (_ in 0...(size >> 2) * 4)
				sum = (sum * 3 + channel.receive()) % MODULUS;
			sum;
		});
	}

	@:coroutine static function ask():Int {
		return Coroutine.suspend(remember);
	}

	static function remember(continuation:Continuation<Int>):Void {
		waiting = continuation;
	}

	static function feed(body:Coroutine<() -> Int>, salt:Int):Int {
		var result = -1;
		Coroutine.start(body, value -> result = value);
		while (result < 0)
			waiting.resume(salt++ % MODULUS);
		return result;
	}
}
