import Probe.*;
import haxe.Exception;
import haxe.coro.*;

@:coroutine private function failAfter(durationMs:Int, message:String):Int {
	Coro.delay(durationMs);
	return fail(message);
}

// expect: threw root
function runThrowsTheFailure() run(_ -> failAfter(1, "root"));

// expect: text
function aThrownValueKeepsItsType() {
	try Coro.run(scope -> scope.async(_ -> if (true) throw "text").await()) catch (_:Int) log("int") catch (value:Dynamic) log(value is String ? value : "wrapped");
}

// expect: caught cancelled, caught cancelled, threw child
function aFailingChildCancelsItsParentAndSiblings() {
	run(scope -> {
		scope.async(_ -> guard(() -> Coro.delay(100)));
		scope.async(_ -> failAfter(5, "child"));
		guard(() -> Coro.delay(100));
	});
}

// expect: caught child, threw child
function catchingAnAwaitDoesNotSaveTheParent() run(scope -> guard(() -> scope.async(_ -> failAfter(1, "child")).await()));

// expect: threw first
function theFirstFailureWins() {
	run(scope -> {
		scope.async(_ -> try Coro.delay(100) catch (_) fail("second"));
		scope.async(_ -> failAfter(1, "first"));
	});
}

// expect: cleaned@11, caught body, on@11
function aFailureWaitsForTheChildren() {
	run(_ -> {
		guard(() -> Coro.scope(scope -> {
			scope.async(_ -> try Coro.delay(100) catch (_) Coro.nonCancellable(() -> {
				Coro.delay(10);
				stamp("cleaned");
			}));
			failAfter(1, "body");
		}));
		stamp("on");
	});
}

// expect: caught deep, false
function scopeTurnsAFailureIntoAnException() {
	run(root -> {
		guard(() -> Coro.scope(scope -> scope.async(inner -> inner.async(_ -> failAfter(1, "deep")))));
		log(root.isCancelled);
	});
}

// expect: Failed, caught child, sibling@10, done
function aSupervisorOutlivesItsChildren() {
	run(_ -> log(Coro.supervisor(scope -> {
		final failing = scope.async(_ -> failAfter(1, "child"));
		scope.async(_ -> {
			Coro.delay(10);
			stamp("sibling");
		});
		failing.join();
		log(failing.state.getName());
		guard(() -> failing.await());
		"done";
	})));
}

// expect: caught cancelled, threw body
function aFailingSupervisorCancelsItsChildren() {
	run(_ -> Coro.supervisor(scope -> {
		scope.async(_ -> guard(() -> Coro.delay(100)));
		failAfter(1, "body");
	}));
}

// expect: threw cleanup
function aFailureDuringCancellationCounts() {
	run(scope -> {
		final task = scope.async(_ -> try Coro.delay(100) catch (_) fail("cleanup"));
		Coro.delay(1);
		task.cancel();
	});
}

// expect: threw timeout
function anUncaughtTimeoutIsAFailure() run(scope -> scope.async(_ -> Coro.timeout(1, _ -> Coro.delay(5))));

// expect: caught early
function timeoutPassesOnAFailure() run(_ -> guard(() -> Coro.timeout(10, _ -> failAfter(1, "early"))));

// expect: caught inside, caught cancelled, threw cancelled
function nonCancellableEndsWithAnException() {
	run(scope -> {
		scope.cancel();
		guard(() -> Coro.nonCancellable(() -> failAfter(1, "inside")));
		guard(() -> Coro.yield());
	});
}

// expect: caught refused
function suspendCancellableCanFail() {
	run(_ -> guard(() -> Coro.suspendCancellable(continuation -> {
		continuation.fail(new Exception("refused"));
		null;
	})));
}
