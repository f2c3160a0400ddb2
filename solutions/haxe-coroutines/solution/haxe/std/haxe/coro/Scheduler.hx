package haxe.coro;

/** Decides when tasks run. **/
interface Scheduler {
	/** Milliseconds since this scheduler was created. **/
	function now():Int;

	/**
		Runs `action` after `delayMs` milliseconds, and never before this call
		returns. Returns a function that takes the action back if it has not run.
	**/
	function schedule(delayMs:Int, action:() -> Void):() -> Void;
}
