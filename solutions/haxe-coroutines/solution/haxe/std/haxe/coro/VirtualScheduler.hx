package haxe.coro;

import haxe.coro.impl.Agenda;

/**
	A scheduler whose clock jumps to the next action instead of waiting for it.
	Actions run in the order of their due times, and then in the order in which
	they were scheduled.
**/
final class VirtualScheduler implements Scheduler {
	static inline var END_OF_TIME_MS = 0x7FFFFFFF;

	final agenda = new Agenda();
	var nowMs = 0;

	public function new() {}

	public function now():Int {
		return nowMs;
	}

	public function schedule(delayMs:Int, action:() -> Void):() -> Void {
		return agenda.add(after(delayMs), action);
	}

	/** Runs actions until none is left. **/
	public function run():Void {
		runUntil(END_OF_TIME_MS);
	}

	/** Runs the actions that become due within `durationMs`, and moves the clock that far. **/
	public function advanceBy(durationMs:Int):Void {
		final endMs = after(durationMs);
		runUntil(endMs);
		if (nowMs < endMs)
			nowMs = endMs;
	}

	function after(durationMs:Int):Int {
		if (durationMs <= 0)
			return nowMs;
		return durationMs > END_OF_TIME_MS - nowMs ? END_OF_TIME_MS : nowMs + durationMs;
	}

	function runUntil(endMs:Int):Void {
		while (true) {
			final entry = agenda.takeDue(endMs);
			if (entry == null)
				return;
			nowMs = entry.dueMs;
			entry.action();
		}
	}
}
