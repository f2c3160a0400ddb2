import Probe.*;
import haxe.Exception;
import haxe.coro.*;

// expect: 5
function runReturnsTheResult() log(Coro.run(_ -> 5));

// expect: a@0, b@10, c@35
function delaysAddUp() {
	run(_ -> {
		stamp("a");
		Coro.delay(10);
		stamp("b");
		Coro.delay(25);
		stamp("c");
	});
}

// expect: parent, first, second
function childrenStartInOrderOnceTheParentWaits() {
	run(scope -> {
		scope.async(_ -> log("first"));
		scope.async(_ -> log("second"));
		log("parent");
	});
}

// expect: a0, b0, a1, b1
function yieldTakesTurns() {
	run(scope -> for (name in ["a", "b"])
		scope.async(_ -> for (i in 0...2) {
			log(name + i);
			Coro.yield();
		}));
}

@:coroutine private function after(durationMs:Int, value:Int):Int {
	Coro.delay(durationMs);
	return value;
}

// expect: 3@30
function childrenRunSideBySide() {
	run(scope -> {
		final slow = scope.async(_ -> after(30, 1));
		final fast = scope.async(_ -> after(20, 2));
		stamp("" + (slow.await() + fast.await()));
	});
}

// expect: 1, 1, other
function awaitingAnEndedTaskDoesNotSuspend() {
	run(scope -> {
		final task = scope.async(_ -> 1);
		log(task.await());
		scope.async(_ -> log("other"));
		log(task.await());
	});
}

// expect: a, b
function waitersWakeInOrder() {
	run(scope -> {
		final task = scope.async(_ -> after(5, 0));
		for (name in ["a", "b"])
			scope.async(_ -> {
				task.join();
				log(name);
			});
	});
}

// expect: Active, 1@10, Completed
function aTaskEndsAfterItsChildren() {
	run(scope -> {
		final task = scope.async(inner -> {
			inner.async(_ -> after(10, 0));
			1;
		});
		Coro.delay(5);
		log(task.state.getName());
		stamp("" + task.await());
		log(task.state.getName());
	});
}

// expect: 4@15
function scopeWaitsForItsChildren() {
	run(_ -> stamp("" + Coro.scope(inner -> {
		inner.async(_ -> after(15, 0));
		4;
	})));
}

// expect: threw misuse
function anEndedScopeStartsNothing() {
	run(_ -> Coro.scope(inner -> inner).async(_ -> log("ran")));
}

// expect: threw deadlock
function runDetectsDeadlock() run(_ -> Coroutine.suspend(_ -> {}));

// expect: got 3, after
function suspendResumesATaskAtOnce() {
	run(scope -> log("got " + Coroutine.suspend(continuation -> scope.scheduler.schedule(1, () -> {
		continuation.resume(3);
		log("after");
	}))));
}

// expect: after, got 3
function suspendCancellableResumesThroughTheScheduler() {
	run(scope -> log("got " + Coro.suspendCancellable(continuation -> scope.scheduler.schedule(1, () -> {
		continuation.resume(3);
		log("after");
	}))));
}

// expect: 20000
function manyTasksRun() {
	var count = 0;
	run(scope -> for (i in 0...20000)
		scope.async(_ -> {
			Coro.delay(20000 - i);
			count++;
		}));
	log(count);
}

// expect: 20000
function tasksNestDeeply() {
	var depth = 0;
	@:coroutine function dig(scope:Scope):Void if (++depth < 20000) scope.async(dig);
	run(dig);
	log(depth);
}

// expect: 2@7, 1@0
function runsCanNest() {
	run(_ -> {
		Coro.run(_ -> stamp("" + after(7, 2)));
		stamp("1");
	});
}
