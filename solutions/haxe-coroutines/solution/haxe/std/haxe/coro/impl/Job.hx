package haxe.coro.impl;

import haxe.Exception;

/** A node in the tree of tasks. **/
@:noCompletion
final class Job<T> implements Task<T> implements Scope {
	public var state(get, never):TaskState;
	public var scheduler(get, never):Scheduler;
	public var isCancelled(get, never):Bool;

	/** Whether children fail without this job. **/
	public var isSupervisor = false;

	/** The depth of `Coro.nonCancellable`. **/
	public var shields = 0;

	/** The body's current wait, if cancellation may end it. **/
	public var waiting:Null<Wait<Dynamic>> = null;

	final clock:Scheduler;
	final children = new Queue<Job<Dynamic>>();
	final observers = new Queue<() -> Void>();
	var parent:Null<Job<Dynamic>> = null;
	var leaveParent:Null<() -> Void> = null;
	var currentState:TaskState = Active;
	var isInline = false;
	var isShielded = false;
	var isStopping = false;
	var hasBodyEnded = false;
	var result:Null<T> = null;
	var failure:Null<Exception> = null;

	public function new(scheduler:Scheduler, body:Coroutine<(scope:Scope) -> T>) {
		clock = scheduler;
		clock.schedule(0, () -> {
			if (isStopping)
				endBody();
			else
				Coroutine.start(() -> body(this), onBodyResult, onBodyError, this);
		});
	}

	/** The job of the calling coroutine. **/
	@:coroutine public static inline function current():Job<Dynamic> {
		return of(Coroutine.context());
	}

	/** The same, but it throws if the job has to stop. **/
	@:coroutine public static inline function running():Job<Dynamic> {
		return current().unlessStopping();
	}

	/** For a primitive, which has the context at hand. **/
	public static inline function runningIn(fiber:Fiber):Job<Dynamic> {
		return of(fiber.context).unlessStopping();
	}

	static inline function of(context:Null<Any>):Job<Dynamic> {
		if (!Std.isOfType(context, Job))
			throw new CoroutineException("This coroutine is not a task, start it with Coro.run or Coro.launch");
		return cast context;
	}

	inline function unlessStopping():Job<T> {
		if (isStopping && shields == 0)
			throw cancellation();
		return this;
	}

	public static function cancellation():Exception {
		return new CancellationException("The task was cancelled");
	}

	public function async<R>(body:Coroutine<(scope:Scope) -> R>):Task<R> {
		return spawn(body);
	}

	/** A child that the body waits for, and whose failure it gets as an exception. **/
	public function spawnInline<R>(body:Coroutine<(scope:Scope) -> R>):Job<R> {
		final child = spawn(body);
		child.isInline = true;
		if (shields > 0) {
			child.isShielded = true;
			child.isStopping = false;
		}
		return child;
	}

	function spawn<R>(body:Coroutine<(scope:Scope) -> R>):Job<R> {
		if (currentState != Active)
			throw new CoroutineException("This scope has ended");
		final child = new Job(clock, body);
		child.parent = this;
		child.leaveParent = children.add(child);
		child.isStopping = isStopping;
		return child;
	}

	@:coroutine public function await():T {
		join();
		return outcome();
	}

	public function join(caller:Caller):Void {
		final joining = runningIn(caller.fiber);
		if (currentState == Active) {
			final wait = new Wait(joining, caller.fiber);
			wait.begin(observe(() -> wait.resume(null)));
		}
	}

	/** Calls `observer` when this job ends. Returns a function that takes it back. **/
	public function observe(observer:() -> Void):() -> Void {
		return observers.add(observer);
	}

	/** The result of a job that has ended, or its exception. **/
	public function outcome():T {
		return switch currentState {
			case Failed: throw Thrown.original(failure);
			case Cancelled: throw cancellation();
			case Completed | Active: result;
		}
	}

	// This and `endBody` use loops, because the tree can be deeper than the native stack.
	public function cancel():Void {
		final pending:Array<Job<Dynamic>> = [this];
		while (pending.length > 0) {
			final job = pending.pop();
			if (job.isStopping || job.currentState != Active || (job.isShielded && job != this))
				continue;
			job.isStopping = true;
			job.waiting?.interrupt();
			job.children.pushOnto(pending);
		}
	}

	function onBodyResult(value:T):Void {
		result = value;
		endBody();
	}

	function onBodyError(error:Exception):Void {
		if (error is CancellationException)
			cancel();
		else
			fail(error);
		endBody();
	}

	function fail(error:Exception):Void {
		if (failure == null)
			failure = error;
		cancel();
	}

	function endBody():Void {
		hasBodyEnded = true;
		var job:Null<Job<Dynamic>> = this;
		while (job != null && job.hasBodyEnded && job.children.length == 0) {
			job.settle();
			job = job.parent;
		}
	}

	function settle():Void {
		currentState = failure != null ? Failed : isStopping ? Cancelled : Completed;
		while (observers.length > 0)
			observers.take()();
		if (parent == null)
			return;
		leaveParent();
		if (failure != null && !isInline && !parent.isSupervisor)
			parent.fail(failure);
	}

	function get_state():TaskState {
		return currentState;
	}

	inline function get_scheduler():Scheduler {
		return clock;
	}

	inline function get_isCancelled():Bool {
		return isStopping;
	}
}
