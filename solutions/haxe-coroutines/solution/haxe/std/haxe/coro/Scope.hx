package haxe.coro;

/** What the body of a task knows of that task. **/
interface Scope {
	var scheduler(get, never):Scheduler;

	/** Whether the task was cancelled or is failing. **/
	var isCancelled(get, never):Bool;

	/**
		Schedules `body` as a child of the task. The task does not end before its
		children, cancels them when it is cancelled, and fails when one of them does.
	**/
	function async<T>(body:Coroutine<(scope:Scope) -> T>):Task<T>;

	/** Cancels the task. **/
	function cancel():Void;
}
