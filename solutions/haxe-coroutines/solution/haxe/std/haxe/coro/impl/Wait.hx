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

	/** Suspends `fiber`, from within a primitive. **/
	public function new(job:Job<Dynamic>, fiber:Fiber) {
		this.job = job;
		continuation = fiber.suspend();
	}

	/** Lets cancellation end the wait, and then call `withdraw`. **/
	public function begin(withdraw:Null<() -> Void>):Void {
		if (isOver || job.shields > 0)
			return;
		this.withdraw = withdraw;
		job.waiting = this;
		if (job.isCancelled)
			interrupt();
	}

	/** The same, for a function that is handed this wait, and may throw. **/
	public function beginWith(register:(wait:Wait<T>) -> Null<() -> Void>):Void {
		begin(try register(this) catch (error:Exception) {
			isOver = true;
			throw Thrown.original(error);
		});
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

	inline function claim():Bool {
		if (isUsed)
			throw new CoroutineException("This continuation has already been resumed");
		isUsed = true;
		final isWaiting = !isOver;
		if (isWaiting)
			end();
		return isWaiting;
	}

	inline function end():Void {
		isOver = true;
		job.waiting = null;
	}
}
