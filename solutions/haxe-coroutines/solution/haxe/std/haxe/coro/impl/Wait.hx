package haxe.coro.impl;

import haxe.Exception;

/**
	A job's wait for something. Whichever comes first ends it: a result, an
	exception or the job's cancellation.
**/
@:noCompletion
final class Wait<T> implements Continuation<T> {
	final job:Job<Dynamic>;
	final continuation:Continuation<T>;
	var withdraw:Null<() -> Void> = null;
	var isOver = false;
	var isUsed = false;

	function new(job:Job<Dynamic>, continuation:Continuation<T>) {
		this.job = job;
		this.continuation = continuation;
	}

	/** `register` returns the function that withdraws the wait when `job` is cancelled. **/
	@:coroutine public static inline function on<T>(job:Job<Dynamic>, register:(wait:Wait<T>) -> Null<() -> Void>):T {
		return Coroutine.suspend(continuation -> new Wait(job, continuation).begin(register));
	}

	public function resume(value:T):Void {
		if (claim())
			job.scheduler.schedule(0, () -> continuation.resume(value));
	}

	public function fail(error:Exception):Void {
		if (claim())
			job.scheduler.schedule(0, () -> continuation.fail(error));
	}

	/** For an action of the scheduler, which needs no second turn. **/
	public function resumeNow(value:T):Void {
		if (claim())
			continuation.resume(value);
	}

	/** For the job's cancellation. **/
	public function interrupt():Void {
		end();
		job.scheduler.schedule(0, () -> continuation.fail(Job.cancellation()));
		if (withdraw != null)
			withdraw();
	}

	function begin(register:(wait:Wait<T>) -> Null<() -> Void>):Void {
		withdraw = try register(this) catch (error:Exception) {
			isOver = true;
			throw Thrown.original(error);
		}
		if (isOver || job.shields > 0)
			return;
		job.waiting = this;
		if (job.isCancelled)
			interrupt();
	}

	function claim():Bool {
		if (isUsed)
			throw new CoroutineException("This continuation has already been resumed");
		isUsed = true;
		if (isOver)
			return false;
		end();
		return true;
	}

	inline function end():Void {
		isOver = true;
		job.waiting = null;
	}
}
