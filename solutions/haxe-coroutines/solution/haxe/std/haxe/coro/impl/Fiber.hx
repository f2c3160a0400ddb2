package haxe.coro.impl;

import haxe.Exception;

private enum abstract Status(Int) {
	final Parked;
	final Running;

	/** Parked by a step that has not returned yet. **/
	final Parking;

	final Finished;
}

/**
	A stack of frames, and the loop that steps the topmost one.
**/
@:noCompletion
final class Fiber {
	// The states of the bottom frame.
	static inline var STARTING = 0;
	static inline var RETURNED = 1;
	static inline var FAILED = 2;

	public var top:Frame = null;
	public final context:Null<Any>;

	/** Counts the suspensions that were given up. A continuation from before the last of them has no effect. **/
	public var epoch(default, null) = 0;

	// The coroutine, as the function that it is at run time.
	final body:(caller:Fiber) -> Void;
	final onResult:Null<(result:Dynamic) -> Void>;
	final onError:Null<(error:Exception) -> Void>;

	var status = Parked;

	public function new(body:Coroutine<() -> Void>, onResult:Null<(result:Dynamic) -> Void>, onError:Null<(error:Exception) -> Void>, context:Null<Any>) {
		this.body = cast body;
		this.onResult = onResult;
		this.onError = onError;
		this.context = context;
		top = new Frame(this, stepBottom);
		top.handler = FAILED;
	}

	/** Stops the loop when the current step returns. **/
	public inline function park():Void {
		status = Parking;
	}

	public inline function suspend<T>():Continuation<T> {
		park();
		return new Suspension<T>(this);
	}

	/** Gives up the current suspension, if there is one. **/
	public inline function abandon():Void {
		epoch = (epoch + 1) & 0x3FFFFFFF;
	}

	/**
		Steps until the fiber parks or ends. From within a step, it only keeps the loop going.

		Most runs take one step, so that one is inlined where the fiber is resumed.
	**/
	public inline function run():Void {
		final isWithinStep = status == Parking;
		status = Running;
		if (!isWithinStep) {
			step();
			if (status == Parking)
				status = Parked;
			else
				runOn();
		}
	}

	function runOn():Void {
		while (status == Running)
			step();
		if (status == Parking)
			status = Parked;
		else
			report();
	}

	inline function step():Void {
		try {
			final frame = top;
			frame.step(frame);
		} catch (error:Exception) {
			unwind(error);
			status = Running;
		}
	}

	/** Makes the nearest handler the next thing to run. **/
	public function unwind(error:Exception):Void {
		while (top.handler == Frame.NO_HANDLER)
			top = top.parent;
		top.state = top.handler;
		// The bottom frame reports the exception, any other throws it again.
		top.result = top.parent == null ? error : Thrown.original(error);
		abandon();
	}

	function stepBottom(frame:Frame):Void {
		if (frame.state == STARTING) {
			frame.state = RETURNED;
			body(this);
		} else {
			status = Finished;
		}
	}

	// Outside of the loop, so that what a callback throws is not taken for the coroutine's.
	function report():Void {
		if (top.state == RETURNED) {
			if (onResult != null)
				onResult(top.result);
		} else if (onError != null) {
			onError(top.result);
		} else {
			throw Thrown.original(top.result);
		}
	}
}
