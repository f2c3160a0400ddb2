import Parts;
import Transcript.log;
import haxe.coro.Coroutine;

/**
	Suspends generated programs. Only `race` logs a pause, once `start` or `resume`
	has returned to it, so a coroutine that blocks or runs on prints something else.
**/
class Rig {
	static var wake:Null<() -> Void> = null;

	@:coroutine public static function pause<T>(site:Int, value:T):T {
		return Coroutine.suspend(continuation -> wake = () -> {
			log('pause $site');
			continuation.resume(value);
		});
	}

	/** Is resumed before `suspend` has got control back. **/
	@:coroutine public static function echo<T>(site:Int, value:T):T {
		return Coroutine.suspend(continuation -> {
			log('echo $site');
			continuation.resume(value);
		});
	}

	@:coroutine public static function fault(site:Int, code:Int):Int {
		return Coroutine.suspend(continuation -> wake = () -> {
			log('pause $site');
			if (code % 2 == 0)
				continuation.fail(new Mishap(code));
			else
				continuation.resume(code);
		});
	}

	/** Two runs take turns, which shows any state that they share. **/
	public static function race(body:Coroutine<(seed:Int) -> Int>):Void {
		final transcripts = [new Transcript(), new Transcript()];
		final next:Array<Null<() -> Void>> = [for (seed in 1...3) starter(body, seed)];
		while (next[0] != null || next[1] != null) {
			for (run in 0...2) {
				final step = next[run];
				if (step == null)
					continue;
				Transcript.current = transcripts[run];
				wake = null;
				step();
				next[run] = wake;
			}
		}
		for (transcript in transcripts)
			transcript.print();
	}

	static function starter(body:Coroutine<(seed:Int) -> Int>, seed:Int):() -> Void {
		return () -> Coroutine.start(@:coroutine () -> body(seed), result -> log('result $result'), error -> log('error ${error.message}'));
	}
}
