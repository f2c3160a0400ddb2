package haxe.coro;

/** A coroutine that runs beside others, together with the tasks that it started. **/
interface Task<T> {
	var state(get, never):TaskState;

	/**
		Waits for this task to end. Returns its result, throws its exception, or
		throws `CancellationException` if it was cancelled.
	**/
	@:coroutine function await():T;

	/** Waits for this task to end, however it does. **/
	@:coroutine function join():Void;

	/**
		Asks this task and its descendants to stop: what they wait for, now or
		later, throws `CancellationException`.
	**/
	function cancel():Void;
}
