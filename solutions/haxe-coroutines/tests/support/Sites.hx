import Transcript.log;
import Transcript.note;
import haxe.coro.Coroutine;

/** Each operator suspends at the site that its operand carries. **/
abstract Gauge(Reading) {
	public function new(site:Int, value:Int) {
		this = {site: site, value: value};
	}

	public var value(get, never):Int;

	function get_value():Int {
		return this.value;
	}

	@:coroutine function changed(by:Int):Gauge {
		return new Gauge(this.site, (Rig.pause(this.site, this.value) + by) % 101);
	}

	@:op(A + B) @:coroutine function plus(other:Int):Gauge {
		return changed(other);
	}

	@:op(A - B) @:coroutine inline function minus(other:Int):Gauge {
		return changed(-other);
	}

	@:op(A * B) @:commutative @:coroutine static function times(gauge:Gauge, factor:Int):Int {
		return gauge.changed(0).value * factor % 101;
	}

	@:op(A % B) @:coroutine static function within(value:Int, gauge:Gauge):Int {
		return value - gauge.changed(1).value;
	}

	@:op(A ^ B) @:coroutine static function joined<T>(gauge:Gauge, other:Array<T>):Int {
		return gauge.changed(other.length).value;
	}

	@:op(A >> B) @:coroutine function located(other:Int, ?pos:haxe.PosInfos):Int {
		return changed(other).value + pos.methodName.length;
	}

	@:op(A |= B) @:coroutine function absorb(other:Int):Gauge {
		this.value = changed(other).value;
		return abstract;
	}

	@:op(A < B) @:coroutine function isBelow(other:Int):Bool {
		return changed(0).value < other;
	}

	@:op(A == B) @:coroutine function isLike(other:Gauge):Bool {
		return changed(0).value % 2 == other.value % 2;
	}

	@:op(A && B) @:coroutine function both(other:Bool):Bool {
		return changed(0).value % 2 == 0 && other;
	}

	@:op(A...B) @:coroutine function upTo(end:Int):IntIterator {
		return (changed(0).value & 1)...end;
	}

	@:op(-A) @:coroutine function negated():Int {
		return -changed(0).value;
	}

	@:op(!A) @:coroutine static function isOdd(gauge:Gauge):Bool {
		return gauge.changed(0).value % 2 != 0;
	}

	@:op(++A) @:coroutine inline function raised():Gauge {
		return cast this = cast changed(1);
	}

	@:op(A--) @:coroutine function lowered():Int {
		return this.value = changed(-1).value;
	}

	@:op(a()) @:coroutine function called(first:Int, second = 4):Int {
		return changed(first).value - second;
	}
}

private typedef Reading = {site:Int, value:Int};

/** Its elements and its fields are the same four cells. **/
abstract Store({site:Int, cells:Array<Int>}) {
	public function new(site:Int) {
		this = {site: site, cells: [3, 1, 4, 1]};
	}

	@:arrayAccess @:coroutine function get(index:Int):Int {
		return Rig.pause(this.site, this.cells[index & 3]);
	}

	@:op([]) @:coroutine function set(index:Int, value:Int):Int {
		log('store $index $value');
		return this.cells[index & 3] = Rig.pause(this.site, value);
	}

	@:op(a.b) @:coroutine function read(name:String):Int {
		return get(name.length);
	}

	@:op(a.b) @:coroutine function write(name:String, value:Int):Int {
		return set(name.length, value);
	}
}

/** A loop reads it by index. **/
abstract Row(Array<Int>) from Array<Int> {
	public var length(get, never):Int;

	function get_length():Int {
		return this.length - 1;
	}

	@:arrayAccess @:coroutine inline function get(index:Int):Int {
		return Rig.pause(this[0], this[index + 1]);
	}
}

abstract Token(Array<Int>) {
	function new(pair:Array<Int>) {
		this = pair;
	}

	@:from @:coroutine static function ofPair(pair:Array<Int>):Token {
		return new Token([pair[0], Rig.pause(pair[0], pair[1]) + 1]);
	}

	@:to @:coroutine function toInt():Int {
		return Rig.pause(this[0], this[1]) * 2 % 101;
	}

	@:to @:coroutine inline function toBool():Bool {
		return Rig.pause(this[0], this[1]) % 2 == 0;
	}

	@:coroutine public static function spend(token:Token, extra:Int):Int {
		final value:Int = token;
		return value - extra;
	}
}

/** Its `hasNext` and `next` suspend. **/
class Stream<T> {
	final site:Int;
	final items:Array<T>;

	public function new(site:Int, items:Array<T>) {
		this.site = site;
		this.items = items;
	}

	@:coroutine public function hasNext():Bool {
		return Rig.pause(site, items.length) > 0;
	}

	@:coroutine public function next():T {
		return Rig.echo(site, items.shift());
	}
}

/** Only its `next` suspends. **/
class Trickle {
	final site:Int;
	var left = 2;

	public function new(site:Int) {
		this.site = site;
	}

	public inline function hasNext():Bool {
		return note(site, left) > 0;
	}

	@:coroutine public inline function next():Int {
		return Rig.pause(site, left--);
	}
}

typedef Flow = {
	@:coroutine function hasNext():Bool;
	@:coroutine function next():Int;
}

abstract Pipe(Stream<Int>) from Stream<Int> {
	@:coroutine public function hasNext():Bool {
		return this.hasNext();
	}

	@:coroutine public function next():Int {
		return this.next() + 1;
	}
}

class Shelf {
	final site:Int;
	final first:Int;

	public function new(site:Int, first:Int) {
		this.site = site;
		this.first = first;
	}

	@:coroutine public function iterator():Iterator<Int> {
		return [Rig.pause(site, first), 2].iterator();
	}

	@:coroutine public function keyValueIterator():Stream<{key:Int, value:Int}> {
		return new Stream(site, [{key: Rig.pause(site, 1), value: first}, {key: 2, value: 3}]);
	}
}

class Worker {
	public var count = 0;

	public function new() {}

	@:coroutine public final function work(site:Int, amount:Int):Int {
		return count += Rig.pause(site, amount);
	}

	@:coroutine @:native("renamed") public function aliased(site:Int, amount:Int):Int {
		return Rig.pause(site, amount) + count;
	}

	@:coroutine public static dynamic function shift(site:Int, amount:Int):Int {
		return Rig.pause(site, amount) + 2;
	}

	@:coroutine public static extern inline overload function size(site:Int, text:String):Int {
		return Rig.pause(site, text.length);
	}

	@:coroutine public static extern inline overload function size(site:Int, number:Int):Int {
		return Rig.pause(site, number) - 1;
	}

	@:coroutine @:generic public static function first<T>(site:Int, items:Array<T>):T {
		return Rig.pause(site, items[0]);
	}
}

@:forward @:forwardStatics abstract Deputy(Worker) from Worker {}

enum abstract Level(Int) from Int {
	final Low = 0;
	final High = 1;

	@:coroutine public function weight(site:Int):Int {
		return Rig.pause(site, this) * 7;
	}
}

@:using(Sites.Moves)
enum Move {
	Stay;
	Step(action:Coroutine<() -> Int>);
}

class Moves {
	@:coroutine public static function make(move:Move, site:Int):Int {
		return switch move {
			case Stay: Rig.pause(site, 0);
			case Step(action): action() + 1;
		}
	}
}

@:structInit class Plan {
	public final action:Coroutine<(value:Int) -> Int>;
	public final start:Int = 1;
}

abstract Job(Array<Coroutine<() -> Int>>) {
	function new(actions:Array<Coroutine<() -> Int>>) {
		this = actions;
	}

	@:from static function ofAction(action:Coroutine<() -> Int>):Job {
		return new Job([action]);
	}

	@:coroutine public function perform():Int {
		return this[0]();
	}
}

@:coroutine function halve(site:Int, value:Int):Int {
	return Rig.pause(site, value) >> 1;
}
