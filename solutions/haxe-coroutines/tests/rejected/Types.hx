// --- a coroutine as an ordinary function
function ordinary() {
	final action:() -> Int = nap; // error
}

// --- a coroutine as a callback without a result
function ordinary() {
	final action:() -> Void = nap; // error
}

// --- an ordinary function as a coroutine
function ordinary():Int {
	final action:Coroutine<() -> Int> = ordinary; // error
	return 0;
}

// --- a lambda with one parameter too many
function ordinary() {
	Coroutine.start(extra -> 1); // error
}

// --- a result of another type
@:coroutine function outer() {
	final text:String = nap(); // error
}

// --- an ordinary override of a coroutine
class Parent {
	@:coroutine function work():Void {}
}

class Child extends Parent {
	override function work():Void {} // error
}

// --- a coroutine that overrides an ordinary method
class Parent {
	function work():Void {}
}

class Child extends Parent {
	@:coroutine override function work():Void {} // error
}

// --- an ordinary method for a coroutine of an interface
interface Worker {
	@:coroutine function work():Void;
}

class Plain implements Worker { public function work():Void {} } // error

// --- a constructor as a coroutine
class Thing {
	@:coroutine function new() {} // error
}

// --- a variable as a coroutine
class Thing {
	@:coroutine var value:Int; // error
}

// --- an accessor as a coroutine
class Thing { var value(get, never):Int; @:coroutine function get_value():Int return 1; } // error

// --- toString as a coroutine
class Thing {
	@:coroutine function toString():String return "thing"; // error
}

// --- a static initializer as a coroutine
class Thing {
	@:coroutine static function __init__():Void {} // error
}

// --- a suspending iterator as an ordinary one
function ordinary(stream:{@:coroutine function hasNext():Bool; @:coroutine function next():Int;}) {
	final plain:Iterator<Int> = stream; // error
}

// --- a type that is no function
typedef Broken = {action:Coroutine<Int>}; // error
