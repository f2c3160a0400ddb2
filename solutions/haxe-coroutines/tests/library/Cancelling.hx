import Probe.*;
import haxe.Exception;
import haxe.coro.*;

@:coroutine private function sleep():Void guard(() -> Coro.delay(1000));

// expect: asked, caught cancelled, Cancelled@5
function cancelEndsADelay() {
	run(scope -> {
		final task = scope.async(_ -> sleep());
		Coro.delay(5);
		task.cancel();
		log("asked");
		task.join();
		stamp(task.state.getName());
	});
}

// expect: Active, Cancelled
function aTaskThatIsCancelledEarlyNeverRuns() {
	run(scope -> {
		final task = scope.async(_ -> log("ran"));
		task.cancel();
		log(task.state.getName());
		task.join();
		log(task.state.getName());
	});
}

// expect: caught cancelled, false
function awaitingACancelledTaskThrows() {
	run(scope -> {
		final task = scope.async(_ -> 1);
		task.cancel();
		guard(() -> task.await());
		log(scope.isCancelled);
	});
}

// expect: Completed, 1
function cancellingAnEndedTaskDoesNothing() {
	run(scope -> {
		final task = scope.async(_ -> 1);
		task.join();
		task.cancel();
		log(task.state.getName());
		log(task.await());
	});
}

// expect: true, caught cancelled, caught cancelled, caught cancelled, threw cancelled
function cancellationLasts() {
	run(scope -> {
		scope.cancel();
		log(scope.isCancelled);
		sleep();
		guard(() -> Coro.yield());
		guard(() -> new Channel<Int>(1).send(1));
	});
}

// expect: parent, a, a1, b
function cancellationGoesDownTheTreeInOrder() {
	@:coroutine function wait(name:String) try Coro.delay(100) catch (_:CancellationException) log(name);
	run(scope -> {
		final task = scope.async(parent -> {
			parent.async(a -> {
				a.async(_ -> wait("a1"));
				wait("a");
			});
			parent.async(_ -> wait("b"));
			wait("parent");
		});
		Coro.delay(1);
		task.cancel();
	});
}

// expect: threw cancelled
function aChildOfACancelledTaskNeverRuns() {
	run(scope -> {
		scope.cancel();
		scope.async(_ -> log("ran"));
	});
}

// expect: Cancelled, false
function throwingCancellationCancelsOnlyThatTask() {
	run(scope -> {
		final task = scope.async(_ -> if (true) throw new CancellationException("mine"));
		task.join();
		log(task.state.getName());
		log(scope.isCancelled);
	});
}

// expect: caught cancelled, other@10
function cancellingAWaiterSparesTheAwaited() {
	run(scope -> {
		final other = scope.async(_ -> {
			Coro.delay(10);
			stamp("other");
		});
		final waiter = scope.async(_ -> guard(() -> other.join()));
		Coro.delay(1);
		waiter.cancel();
	});
}

// expect: cleaned@15, caught cancelled, joined@15
function nonCancellableLetsCleanupWait() {
	run(scope -> {
		final task = scope.async(_ -> {
			try Coro.delay(100) catch (_) Coro.nonCancellable(() -> {
				Coro.delay(10);
				stamp("cleaned");
			});
			sleep();
		});
		Coro.delay(5);
		task.cancel();
		task.join();
		stamp("joined");
	});
}

// expect: inner@10
function nonCancellableProtectsAScope() {
	run(scope -> {
		final task = scope.async(_ -> Coro.nonCancellable(() -> Coro.scope(_ -> {
			Coro.delay(10);
			stamp("inner");
		})));
		Coro.delay(5);
		task.cancel();
	});
}

// expect: withdrawn, caught cancelled
function suspendCancellableWithdrawsAndIgnoresALateResume() {
	run(scope -> {
		var saved:Continuation<Int> = null;
		final task = scope.async(_ -> guard(() -> Coro.suspendCancellable(continuation -> {
			saved = continuation;
			() -> log("withdrawn");
		})));
		Coro.yield();
		task.cancel();
		saved.resume(1);
	});
}

// expect: got 1@9
function aPlainSuspensionIsNotCancelled() {
	run(scope -> {
		final task = scope.async(_ -> stamp("got " + Coroutine.suspend(continuation -> scope.scheduler.schedule(9, () -> continuation.resume(1)))));
		Coro.delay(1);
		task.cancel();
	});
}

// expect: 3@5, 5
function timeoutReturnsInTimeAndLeavesNoTimer() {
	final scheduler = new VirtualScheduler();
	Coro.launch(scheduler, _ -> stamp("" + Coro.timeout(100, _ -> {
		Coro.delay(5);
		3;
	})));
	scheduler.run();
	log(scheduler.now());
}

// expect: caught cancelled, caught timeout, on@10
function timeoutCancelsItsBody() {
	run(_ -> {
		guard(() -> Coro.timeout(10, _ -> sleep()));
		stamp("on");
	});
}

// expect: caught timeout
function aTimeoutWinsATie() run(_ -> guard(() -> Coro.timeout(10, _ -> Coro.delay(10))));

// expect: caught cancelled, caught timeout
function anOuterTimeoutIsACancellationInside() {
	run(_ -> guard(() -> Coro.timeout(5, _ -> guard(() -> Coro.timeout(50, _ -> Coro.delay(100))))));
}

// expect: threw cancelled, 20000
function deepTreesAreCancelled() {
	var depth = 0;
	run(root -> {
		@:coroutine function dig(scope:Scope):Void {
			if (++depth < 20000)
				scope.async(dig);
			else
				root.cancel();
		}
		dig(root);
	});
	log(depth);
}

// expect: started@0, caught timeout, on@0
function aTimeoutsClockStartsBeforeItsBody() {
	run(_ -> {
		guard(() -> Coro.timeout(0, _ -> {
			stamp("started");
			Coro.yield();
			stamp("never");
		}));
		stamp("on");
	});
}

// expect: registered, withdrawn, caught cancelled
function aCancellationDuringRegisterWaitsForItsEnd() {
	run(scope -> {
		scope.async(inner -> guard(() -> Coro.suspendCancellable(_ -> {
			inner.cancel();
			log("registered");
			() -> log("withdrawn");
		})));
	});
}

// expect: 4, caught cancelled
function aContinuationUsedDuringRegisterBeatsACancellation() {
	run(scope -> {
		scope.async(inner -> {
			log(Coro.suspendCancellable(continuation -> {
				inner.cancel();
				continuation.resume(4);
				() -> log("withdrawn");
			}));
			guard(() -> Coro.yield());
		});
	});
}

// expect: ignored, threw misuse
function aWithdrawnContinuationCanBeUsedOnce() {
	run(scope -> {
		var saved:Continuation<Int> = null;
		final task = scope.async(_ -> Coro.suspendCancellable(continuation -> {
			saved = continuation;
			null;
		}));
		Coro.yield();
		task.cancel();
		task.join();
		saved.resume(1);
		log("ignored");
		attempt(() -> saved.fail(new haxe.Exception("late")));
	});
}
