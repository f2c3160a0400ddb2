package haxe.coro.impl;

/**
	One call to a coroutine. The compiler generates the code that uses it.
**/
@:noCompletion
final class Frame {
	public static inline var NO_HANDLER = -1;

	/** Where `step` continues. **/
	public var state = 0;

	/** The state that an exception leads to. **/
	public var handler = NO_HANDLER;

	/** What the last call returned or, on entering a handler, what was thrown. **/
	public var result:Dynamic = null;

	public final step:(frame:Frame) -> Void;
	public final parent:Frame;

	final fiber:Fiber;

	public function new(fiber:Fiber, step:(frame:Frame) -> Void) {
		this.fiber = fiber;
		this.step = step;
		parent = fiber.top;
	}

	/** The primitive that the body of every coroutine is replaced with. **/
	public static function enter<T>(step:(frame:Frame) -> Void, caller:Caller):T {
		caller.fiber.top = new Frame(caller.fiber, step);
		return cast null;
	}

	/** The primitive by which a coroutine that has no frame returns. **/
	public static function give<T>(value:T, caller:Caller):T {
		caller.fiber.top.result = value;
		return value;
	}

	/** Completes a call to a dynamic field that was read before its arguments suspended. **/
	public static function apply(target:Dynamic, method:Dynamic, arguments:Array<Dynamic>):Dynamic {
		return Reflect.callMethod(target, method, arguments);
	}

	public function leave(value:Dynamic):Void {
		parent.result = value;
		fiber.top = parent;
	}
}
