package haxe.coro;

import haxe.Exception;
import haxe.coro.impl.Job;
import haxe.coro.impl.Thrown;
import haxe.coro.impl.Wait;

/**
	Structured concurrency: tasks form a tree, in which none outlives its parent.

	The coroutines here need a task, and throw `CoroutineException` outside of
	one. Those that wait throw `CancellationException` in a cancelled task.
	A function with a `Caller` is a coroutine too, written so as to need no frame.
**/
final class Coro {
	/**
		Runs `body` as a task in virtual time, and returns its result or throws its
		exception. Throws `DeadlockException` if it waits for what never happens.
	**/
	public static function run<T>(body:Coroutine<(scope:Scope) -> T>):T {
		final scheduler = new VirtualScheduler();
		final job = new Job(scheduler, body);
		scheduler.run();
		if (job.state == Active)
			throw new DeadlockException("All tasks are waiting, and nothing is scheduled");
		return job.outcome();
	}

	/** Schedules `body` as a task without a parent. Its failure is only seen through the task. **/
	public static function launch<T>(scheduler:Scheduler, body:Coroutine<(scope:Scope) -> T>):Task<T> {
		return new Job(scheduler, body);
	}

	/** The time on the task's scheduler, in milliseconds. **/
	@:coroutine public static function now():Int {
		return Job.current().scheduler.now();
	}

	/** Waits for `durationMs` milliseconds. **/
	public static function delay(durationMs:Int, caller:Caller):Void {
		final job = Job.runningIn(caller.fiber);
		final wait = new Wait(job, caller.fiber);
		wait.begin(job.scheduler.schedule(durationMs, () -> wait.resumeNow(null)));
	}

	/** Lets the other tasks run that are ready. **/
	@:coroutine public static inline function yield():Void {
		delay(0);
	}

	/**
		Like `Coroutine.suspend`, but the task continues through its scheduler, and
		cancellation ends the wait. Then the function that `register` returned is
		called, and the continuation has no effect any more.
	**/
	public static function suspendCancellable<T>(register:(continuation:Continuation<T>) -> Null<() -> Void>, caller:Caller):T {
		new Wait(Job.runningIn(caller.fiber), caller.fiber).beginWith(register);
		return cast null;
	}

	/**
		Runs `body` as a child task and waits for it to end. Its failure is thrown
		here, and does not cancel the calling task.
	**/
	@:coroutine public static function scope<T>(body:Coroutine<(scope:Scope) -> T>):T {
		final child = Job.running().spawnInline(body);
		waitFor(child);
		return child.outcome();
	}

	/** Like `scope`, but a child that fails affects neither `body` nor the other children. **/
	@:coroutine public static function supervisor<T>(body:Coroutine<(scope:Scope) -> T>):T {
		final child = Job.running().spawnInline(body);
		child.isSupervisor = true;
		waitFor(child);
		return child.outcome();
	}

	/** Like `scope`, but cancels `body` after `limitMs` milliseconds and then throws `TimeoutException`. **/
	@:coroutine public static function timeout<T>(limitMs:Int, body:Coroutine<(scope:Scope) -> T>):T {
		final child = Job.running().spawnInline(body);
		var hasExpired = false;
		child.observe(child.scheduler.schedule(limitMs, () -> {
			hasExpired = !child.isCancelled;
			child.cancel();
		}));
		waitFor(child);
		if (hasExpired && child.state == Cancelled)
			throw new TimeoutException('Timed out after $limitMs ms');
		return child.outcome();
	}

	/** Runs `body` in the calling task, whose cancellation does not affect its waits. **/
	@:coroutine public static function nonCancellable<T>(body:Coroutine<() -> T>):T {
		final job = Job.current();
		job.shields++;
		final result = try body() catch (error:Exception) {
			job.shields--;
			throw Thrown.original(error);
		}
		job.shields--;
		return result;
	}

	// Cancellation reaches the child, which must have ended before the caller goes on.
	@:coroutine static function waitFor<T>(child:Job<T>):Void {
		Coroutine.suspend(continuation -> child.observe(() -> child.scheduler.schedule(0, () -> continuation.resume(null))));
	}
}
