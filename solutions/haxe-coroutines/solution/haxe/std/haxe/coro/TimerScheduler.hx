package haxe.coro;

import haxe.Timer;

/** A scheduler that waits in real time, on the target's event loop. **/
final class TimerScheduler implements Scheduler {
	final createdS = Timer.stamp();
	final ready = new VirtualScheduler();
	var isFlushPlanned = false;

	public function new() {}

	public function now():Int {
		return Std.int((Timer.stamp() - createdS) * 1000);
	}

	public function schedule(delayMs:Int, action:() -> Void):() -> Void {
		if (delayMs > 0)
			return Timer.delay(action, delayMs).stop;
		// Timers with equal times do not keep their order on every target.
		planFlush();
		return ready.schedule(1, action);
	}

	function planFlush():Void {
		if (isFlushPlanned)
			return;
		isFlushPlanned = true;
		Timer.delay(flush, 0);
	}

	// One tick of `ready` runs what was scheduled so far. What that schedules waits, so that timers get their turn.
	function flush():Void {
		isFlushPlanned = false;
		ready.advanceBy(1);
	}
}
