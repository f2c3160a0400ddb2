import Probe.*;
import haxe.Exception;
import haxe.coro.*;

// expect: scheduled, b, c, a, 20
function actionsRunByTimeAndThenByArrival() {
	final scheduler = new VirtualScheduler();
	scheduler.schedule(20, () -> log("a"));
	scheduler.schedule(10, () -> log("b"));
	scheduler.schedule(10, () -> log("c"));
	log("scheduled");
	scheduler.run();
	log(scheduler.now());
}

// expect: 0
function aWithdrawnActionNeitherRunsNorMovesTheClock() {
	final scheduler = new VirtualScheduler();
	scheduler.schedule(10, () -> log("ran"))();
	scheduler.run();
	log(scheduler.now());
}

// expect: 5, 10, now 10, now 12, 15
function advanceByStopsAtItsEnd() {
	final scheduler = new VirtualScheduler();
	for (time in [15, 10, 5])
		scheduler.schedule(time, () -> log(scheduler.now()));
	for (duration in [10, 2]) {
		scheduler.advanceBy(duration);
		log('now ${scheduler.now()}');
	}
	scheduler.run();
}

// expect: a, b, 0
function aNegativeDelayIsNone() {
	final scheduler = new VirtualScheduler();
	scheduler.schedule(0, () -> log("a"));
	scheduler.schedule(-5, () -> log("b"));
	scheduler.run();
	log(scheduler.now());
}

// expect: true
function manyActionsAreSorted() {
	final scheduler = new VirtualScheduler();
	final keys = [];
	for (i in 0...5000)
		scheduler.schedule(i * 7919 % 101, () -> keys.push(scheduler.now() * 10000 + i));
	scheduler.run();
	log(keys.length == 5000 && Lambda.foreach([for (i in 1...5000) keys[i - 1] < keys[i]], isSorted -> isSorted));
}

// expect: Active, Active, end@10, Completed
function launchLeavesRunningToTheScheduler() {
	final scheduler = new VirtualScheduler();
	final task = Coro.launch(scheduler, _ -> {
		Coro.delay(10);
		stamp("end");
	});
	log(task.state.getName());
	scheduler.advanceBy(9);
	log(task.state.getName());
	scheduler.advanceBy(1);
	log(task.state.getName());
}

// expect: Failed
function aLaunchedTaskKeepsItsFailure() {
	final scheduler = new VirtualScheduler();
	final task = Coro.launch(scheduler, _ -> fail("quiet"));
	scheduler.run();
	log(task.state.getName());
}

private class Listed implements Scheduler {
	public final actions:Array<() -> Void> = [];

	public function new() {}

	public function now():Int return 77;

	public function schedule(delayMs:Int, action:() -> Void):() -> Void {
		log('in $delayMs');
		actions.push(action);
		return () -> {};
	}
}

// expect: in 0, true, in 30, end@77
function anySchedulerRunsTasks() {
	final scheduler = new Listed();
	Coro.launch(scheduler, scope -> {
		log(scope.scheduler == scheduler);
		Coro.delay(30);
		stamp("end");
	});
	while (scheduler.actions.length > 0)
		scheduler.actions.shift()();
}

// expect: threw misuse, threw misuse
function waitingNeedsATask() {
	drive(() -> Coro.delay(1));
	drive(() -> new Channel<Int>().receive());
}
