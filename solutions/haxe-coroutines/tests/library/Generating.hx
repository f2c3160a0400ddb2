import Probe.*;
import haxe.Exception;
import haxe.coro.*;

// expect: 0 1 4
function valuesComeInOrder() log([for (value in new Generator<Int>(yield -> for (i in 0...3) yield(i * i))) value].join(" "));

// expect: made, one, 1, two, 2
function theBodyRunsOnDemand() {
	final generator = new Generator<Int>(yield -> {
		log("one");
		yield(1);
		log("two");
		yield(2);
		log("three");
	});
	log("made");
	log(generator.next());
	log(generator.next());
}

// expect: ran, true, true, 1, false, false
function hasNextAdvancesOnce() {
	final generator = new Generator<Int>(yield -> yield(seen("ran").length - 2));
	log(generator.hasNext());
	log(generator.hasNext());
	log(generator.next());
	log(generator.hasNext());
	log(generator.hasNext());
}

// expect: threw misuse
function nextThrowsAtTheEnd() attempt(() -> new Generator<Int>(_ -> {}).next());

// expect: true, null
function nullIsAValue() {
	final generator = new Generator<Null<Int>>(yield -> yield(null));
	log(generator.hasNext());
	log(generator.next());
}

// expect: 1, threw broken, false
function anExceptionReachesTheConsumerAndExhausts() {
	final generator = new Generator<Int>(yield -> {
		yield(1);
		fail("broken");
	});
	log(generator.next());
	attempt(() -> generator.hasNext());
	log(generator.hasNext());
}

// expect: 1 2 3 4 5 6 7
function yieldCanBePassedToOtherCoroutines() {
	@:coroutine function walk(low:Int, high:Int, yield:Coroutine<(Int) -> Void>):Void {
		if (low > high)
			return;
		final middle = (low + high) >> 1;
		walk(low, middle - 1, yield);
		yield(middle);
		walk(middle + 1, high, yield);
	}
	log([for (value in new Generator<Int>(yield -> walk(1, 7, yield))) value].join(" "));
}

// expect: 0, 2, 4
function generatorsCanBeEndlessAndChained() {
	final naturals = new Generator<Int>(yield -> {
		var i = 0;
		while (true)
			yield(i++);
	});
	final evens = new Generator<Int>(yield -> for (value in naturals) if (value % 2 == 0) yield(value));
	for (_ in 0...3)
		log(evens.next());
}

// expect: 3
function aGeneratorIsIterable() log(Lambda.count(new Generator<Int>(yield -> for (i in 0...3) yield(i))));

// expect: threw misuse, false
function theBodyCannotWaitForAnythingElse() {
	final generator = new Generator<Int>(yield -> yield(Coroutine.suspend(_ -> {})));
	attempt(() -> generator.hasNext());
	log(generator.hasNext());
}

// expect: threw misuse
function theBodyCannotAskItself() {
	var generator:Generator<Int> = null;
	generator = new Generator<Int>(yield -> yield(generator.next()));
	attempt(() -> generator.next());
}

// expect: threw misuse
function anotherCoroutineCannotYield() {
	var leaked:Coroutine<(Int) -> Void> = null;
	new Generator<Int>(yield -> (leaked = yield)(1)).next();
	drive(() -> leaked(2));
}

// expect: 200000
function manyValuesDoNotGrowTheStack() log(Lambda.count(new Generator<Int>(yield -> for (i in 0...200000) yield(i))));

// expect: caught misuse, 2
function aCoroutineThatTheBodyStartsCannotYield() {
	final generator = new Generator<Int>(yield -> {
		Coroutine.start(() -> {
			guard(() -> yield(1));
			0;
		});
		yield(2);
	});
	attempt(() -> log(generator.next()));
}
