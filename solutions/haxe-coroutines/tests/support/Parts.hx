import Transcript.log;
import Transcript.note;
import haxe.coro.Coroutine;

class Mishap extends haxe.Exception {
	public final code:Int;

	public function new(code:Int) {
		super('mishap $code');
		this.code = code;
	}
}

class Disaster extends Mishap {}

enum Shape {
	Dot;
	Line(length:Int);
	Box(width:Int, inside:Shape);
}

interface Source<T> {
	@:coroutine function fetch(site:Int):T;
}

class Holder<T> implements Source<T> {
	public var item:T;
	public var watched(get, set):T;

	public function new(item:T) {
		this.item = item;
	}

	@:coroutine public function fetch(site:Int):T {
		Rig.pause(site, 0);
		return item;
	}

	public function swap(other:T):T {
		final old = item;
		item = other;
		return old;
	}

	function get_watched():T {
		log('get $item');
		return item;
	}

	function set_watched(value:T):T {
		log('set $value');
		return item = value;
	}
}

abstract Meters(Int) from Int to Int {
	@:op(A + B) function plus(other:Meters):Meters {
		return note(0, this * 2 - (other : Int));
	}

	@:coroutine public function stretch(site:Int, by:Int):Int {
		return this + Rig.pause(site, by);
	}

	@:coroutine public inline function shrink(site:Int, by:Int):Int {
		return Rig.pause(site, this) - by;
	}
}

class Countdown {
	var left:Int;

	public function new(from:Int) {
		left = from;
	}

	public function hasNext():Bool {
		return note(0, left) > 0;
	}

	public function next():Int {
		return left--;
	}
}

/** The state and the helpers of a generated program, which extends it. **/
class Parts {
	var total = 0;
	var cells = [1, 2, 3, 4];
	var holder = new Holder(5);
	var record = {count: 6};
	var table = [0 => 7, 1 => 8];
	var adjust:(value:Int) -> Int = value -> value + 1;
	var deferred:Array<Coroutine<() -> Int>> = [];
	var callbacks:Array<() -> Int> = [];

	function new() {}

	@:coroutine function step(value:Int):Int {
		return Rig.pause(0, value) + total % 5;
	}

	@:coroutine function weigh(site:Int, first:Int, ?label:String, scale:Int = 3, ...rest:Int):Int {
		log('weigh $first ${label ?? "none"} $scale ${rest.toArray().join(" ")}');
		return Rig.pause(site, first) * scale % 101;
	}

	@:coroutine inline function twice(site:Int, value:Int):Int {
		return Rig.pause(site, value) + Rig.echo(site, value);
	}

	@:coroutine function apply<T>(action:Coroutine<(value:Int) -> T>, value:Int):T {
		return action(value);
	}

	inline function backwards(first:Int, second:Int):Int {
		return second - first;
	}

	function mix(first:Int, second:Int, third:Int):Int {
		log('mix $first $second $third');
		return (first + 2 * second + 3 * third) % 101;
	}

	function maybe(value:Int):Null<Holder<Int>> {
		return value % 2 == 0 ? null : holder;
	}

	function pick(value:Int):Holder<Int> {
		return value % 2 == 0 ? new Holder(value) : holder;
	}

	function shape(value:Int):Shape {
		return [Dot, Line(value), Box(value, Dot), Box(value, Line(2))][value & 3];
	}

	function risky(value:Int):Int {
		if (value % 3 == 0)
			throw new Disaster(value);
		return value;
	}

	/** Changes what an expression may already have read. **/
	function disturb(value:Int):Int {
		total = (total + value + 1) % 101;
		cells = [for (cell in cells) (cell + value) % 101];
		holder = new Holder(holder.item + 1);
		record.count++;
		adjust = other -> other - value;
		return value;
	}

	@:coroutine function drain():Void {
		final plain = callbacks.splice(0, callbacks.length);
		final suspending = deferred.splice(0, deferred.length);
		for (_ in 0...2) {
			for (callback in plain)
				log('callback ${callback()}');
			for (action in suspending)
				log('deferred ${action()}');
		}
	}

	function report():Void {
		log('state $total ${cells.join(" ")} ${holder.item} ${record.count} ${table[0]} ${table[1]}');
	}
}
