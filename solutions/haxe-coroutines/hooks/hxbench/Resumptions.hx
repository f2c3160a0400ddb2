import haxe.coro.*;
import js.Syntax;

/**
	Usage: node resumptions.js SCENARIO ours|native alone|crowded

	Prints the best CPU time of a resumption, in nanoseconds. A crowded run first uses
	other coroutines or generators, as a program would, so that no call has just one target.
**/
class Resumptions {
	static inline var COUNT = 5000000;
	static inline var ROUNDS = 7;

	// Made once, since each evaluation of `function*` makes a new prototype.
	static final nativeCount:Dynamic = Syntax.code("function* (n) { for (let i = 0; i < n; i++) yield i & 1; }");
	static final nativeAddUp:Dynamic = Syntax.code("function* (n) { let sum = 0; for (let i = 0; i < n; i++) sum += yield; return sum; }");
	static final nativeOne:Dynamic = Syntax.code("function* () { yield 1; }");
	static final nativeThree:Dynamic = Syntax.code("function* () { for (let i = 0; i < 3; i++) yield i; }");
	static final sumNative:Dynamic->Int = Syntax.code("function (values) { let sum = 0; for (const value of values) sum += value; return sum; }");

	static var waiting:Continuation<Int>;

	static function main() {
		final args:Array<String> = Syntax.code("process.argv.slice(2)");
		final scenario = switch args[0] + " " + args[1] {
			case "yield ours": () -> sumOurs(new Generator<Int>(yield -> for (i in 0...COUNT) yield(i & 1)));
			case "yield native": () -> sumNative(nativeCount(COUNT));
			case "resume ours": () -> feedOurs(addUp);
			case "resume native": () -> feedNative(nativeAddUp(COUNT));
			case other: throw 'There is no scenario "$other"';
		}
		if (args[2] == "crowded")
			crowd();
		var bestUs = Math.POSITIVE_INFINITY;
		for (_ in 0...ROUNDS) {
			final startUs = cpuUs();
			if (scenario() != COUNT / 2)
				throw "Wrong sum";
			bestUs = Math.min(bestUs, cpuUs() - startUs);
		}
		Syntax.code("console.log({0})", bestUs * 1000 / COUNT);
	}

	static function cpuUs():Float {
		final usage:{user:Float, system:Float} = Syntax.code("process.cpuUsage()");
		return usage.user + usage.system;
	}

	@:coroutine static function addUp():Int {
		var sum = 0;
		for (_ in 0...COUNT)
			sum += Coroutine.suspend(remember);
		return sum;
	}

	static function remember(continuation:Continuation<Int>):Void {
		waiting = continuation;
	}

	static function sumOurs(generator:Generator<Int>):Int {
		var sum = 0;
		for (value in generator)
			sum += value;
		return sum;
	}

	static function feedOurs(body:Coroutine<() -> Int>):Int {
		var result = -1;
		Coroutine.start(body, sum -> result = sum);
		var i = 0;
		while (result < 0)
			waiting.resume(i++ & 1);
		return result;
	}

	static function feedNative(generator:Dynamic):Int {
		var step:{done:Bool, value:Int} = generator.next();
		var i = 0;
		while (!step.done)
			step = generator.next(i++ & 1);
		return step.value;
	}

	static function crowd():Void {
		for (_ in 0...20000) {
			sumOurs(new Generator<Int>(yield -> yield(1)));
			sumOurs(new Generator<Int>(yield -> for (i in 0...3) yield(i)));
			feedOurs(() -> Coroutine.suspend(continuation -> waiting = continuation));
			feedOurs(() -> Coroutine.suspend(remember) + 1);
			sumNative(nativeOne());
			sumNative(nativeThree());
			feedNative(nativeOne());
			feedNative(nativeThree());
		}
	}
}
