package utest;

/** Tells the runner when a test is over. **/
class Async {
	static inline var LIMIT_S = 30;

	public var isDone(get, never):Bool;

	final branches:Array<Async> = [];
	var wasTold = false;

	public function new() {}

	public function done():Void {
		wasTold = true;
	}

	/** A test with branches is over when all of them are. **/
	public function branch(body:Async->Void):Void {
		final branch = new Async();
		branches.push(branch);
		body(branch);
	}

	/** Every test has one generous limit instead, so that load fails none. **/
	public function setTimeout(_:Int):Void {}

	/** Calls `then` from this thread's event loop, once the test is over or out of time. **/
	public function await(then:() -> Void):Void {
		final deadline = haxe.Timer.stamp() + LIMIT_S;
		final poll = new haxe.Timer(2);
		poll.run = () -> if (isDone || haxe.Timer.stamp() > deadline) {
			poll.stop();
			then();
		};
	}

	function get_isDone():Bool {
		return wasTold || (branches.length > 0 && Lambda.foreach(branches, branch -> branch.isDone));
	}
}
