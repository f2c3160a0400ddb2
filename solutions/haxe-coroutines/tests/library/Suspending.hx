import Probe.*;
import haxe.Exception;
import haxe.coro.*;

// expect: body, result 1, after
function startRunsTheBodyAtOnce() {
	Coroutine.start(() -> {
		log("body");
		1;
	}, result -> log('result $result'));
	log("after");
}

// expect: started, got 5, resumed
function resumeRunsTheRestBeforeItReturns() {
	var saved:Continuation<Int> = null;
	Coroutine.start(() -> log("got " + Coroutine.suspend(continuation -> saved = continuation)));
	log("started");
	saved.resume(5);
	log("resumed");
}

// expect: registered, got 3
function resumingInsideRegisterWaitsForItToReturn() {
	Coroutine.start(() -> {
		final value:Int = Coroutine.suspend(continuation -> {
			continuation.resume(3);
			log("registered");
		});
		log('got $value');
	});
}

// expect: caught late
function failThrowsAtTheSuspension() {
	var saved:Continuation<Int> = null;
	Coroutine.start(() -> guard(() -> Coroutine.suspend(continuation -> saved = continuation)));
	saved.fail(new Exception("late"));
}

// expect: true
function failKeepsTheIdentityOfItsException() {
	final error = new Exception("same");
	drive(() -> try Coroutine.suspend(continuation -> continuation.fail(error)) catch (caught:Exception) caught == error);
}

// expect: caught late
function aReturnedSuspensionIsStillWithinItsTry() {
	var saved:Continuation<String> = null;
	@:coroutine function waiting():String {
		try {
			return Coroutine.suspend(continuation -> saved = continuation);
		} catch (error:Exception) {
			return 'caught ${error.message}';
		}
	}
	Coroutine.start(waiting, result -> log(result), error -> log("escaped"));
	saved.fail(new Exception("late"));
}

// expect: 1, threw misuse, threw misuse
function aContinuationWorksOnce() {
	var saved:Continuation<Int> = null;
	Coroutine.start(() -> Coroutine.suspend(continuation -> saved = continuation), result -> log(result));
	saved.resume(1);
	attempt(() -> saved.resume(2));
	attempt(() -> saved.fail(new Exception("again")));
}

// expect: threw misuse, 1 3
function aUsedContinuationDoesNotResumeALaterSuspension() {
	final saved:Array<Continuation<Int>> = [];
	@:coroutine function next():Int return Coroutine.suspend(continuation -> saved.push(continuation));
	Coroutine.start(() -> log(next() + " " + next()));
	saved[0].resume(1);
	attempt(() -> saved[0].resume(2));
	saved[1].resume(3);
}

// expect: caught early, 7
function registerCanThrowAndItsContinuationIsThenIgnored() {
	final saved:Array<Continuation<Int>> = [];
	Coroutine.start(() -> {
		guard(() -> Coroutine.suspend(continuation -> {
			saved.push(continuation);
			fail("early");
		}));
		log(Coroutine.suspend(continuation -> saved.push(continuation)));
	});
	saved[0].resume(6);
	saved[1].resume(7);
}

// expect: threw at once
function withoutOnErrorStartThrows() {
	attempt(() -> Coroutine.start(() -> fail("at once")));
}

// expect: started, threw later
function withoutOnErrorResumeThrows() {
	var saved:Continuation<String> = null;
	Coroutine.start(() -> fail(Coroutine.suspend(continuation -> saved = continuation)));
	log("started");
	attempt(() -> saved.resume("later"));
}

// expect: threw callback
function whatOnResultThrowsDoesNotGoToOnError() {
	attempt(() -> Coroutine.start(() -> 1, _ -> fail("callback"), _ -> log("onError")));
}

// expect: true, 9
function onErrorGetsAThrownValueWrapped() {
	Coroutine.start(() -> if (seen(true)) throw 9, null, error -> log((cast error : haxe.ValueException).value));
}

// expect: mine, null
function contextIsThatOfStart() {
	@:coroutine function inner() log(Coroutine.context());
	Coroutine.start(() -> inner(), null, null, "mine");
	Coroutine.start(() -> inner());
}

// expect: inner, outer, 2
function aCoroutineCanStartAnother() {
	drive(() -> {
		var saved:Continuation<Int> = null;
		Coroutine.start(() -> {
			log("inner");
			Coroutine.suspend(continuation -> saved = continuation);
		});
		log("outer");
		pause(0);
		saved.resume(1);
		pause(2);
	});
}

// expect: null, done
function nullAndVoidAreResults() {
	@:coroutine function nothing():Void Coroutine.suspend(continuation -> continuation.resume(null));
	drive(() -> {
		log(pause(null));
		nothing();
		"done";
	});
}

// expect: 1000000
function aMillionResumptionsDoNotGrowTheStack() {
	drive(() -> {
		var count = 0;
		while (count < 1000000)
			count += pause(1);
		count;
	});
}

// expect: 1000000
function aMillionSynchronousResumptionsDoNotGrowTheStack() {
	drive(() -> {
		var count = 0;
		while (count < 1000000)
			count += (Coroutine.suspend(continuation -> continuation.resume(1)) : Int);
		count;
	});
}

// expect: 100000
function recursionIsNotLimitedByTheStack() {
	@:coroutine function depth(n:Int):Int return n == 0 ? pause(0) : 1 + depth(n - 1);
	drive(() -> depth(100000));
}

// expect: threw bottom
function anExceptionUnwindsDeepRecursion() {
	@:coroutine function depth(n:Int):Int return n == 0 ? fail(pause("bottom")) : 1 + depth(n - 1);
	drive(() -> depth(100000));
}

// expect: 1, threw misuse, threw misuse
function theContinuationOfAFinishedCoroutineIsRefused() {
	var saved:Continuation<Int> = null;
	Coroutine.start(() -> Coroutine.suspend(continuation -> saved = continuation), result -> log(result), _ -> log("failed"));
	saved.resume(1);
	attempt(() -> saved.resume(2));
	attempt(() -> saved.fail(new haxe.Exception("late")));
}
