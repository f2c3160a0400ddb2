// --- a call from an ordinary function
function ordinary() {
	nap(); // error
}

// --- a call from an ordinary closure in a coroutine
@:coroutine function outer() {
	nap();
	final inner = function() {
		nap(); // error
	};
}

// --- a call from a lambda that an inline function takes
@:coroutine function outer() {
	[1, 2].map(_ -> nap()); // error
}

// --- a call from a constructor
class Thing {
	function new() {
		nap(); // error
	}
}

// --- a call from an initializer
class Thing {
	static var value = nap(); // error
}

// --- a call of a coroutine value
function ordinary(action:Coroutine<() -> Int>) {
	action(); // error
}

// --- a call of an inline coroutine
@:coroutine inline function quick():Int return 1;

function ordinary() {
	quick(); // error
}

// --- a call of a bound coroutine
function ordinary() {
	final bound = nap.bind();
	bound(); // error
}

// --- a suspension in ordinary code
function ordinary() {
	Coroutine.suspend(_ -> {}); // error
}

// --- an operator in ordinary code
abstract Slow(Int) from Int { @:op(A + B) @:coroutine function plus(other:Int):Int return nap(); }

function ordinary(slow:Slow) {
	slow + 1; // error
}

// --- a unary operator in ordinary code
abstract Slow(Int) from Int { @:op(++A) @:coroutine function raised():String return "a"; }

function ordinary(slow:Slow) {
	final text:String = ++slow; // error
}

// --- an array access in ordinary code
abstract Slow(Int) from Int { @:arrayAccess @:coroutine inline function get(index:Int):Int return index; }

function ordinary(slow:Slow) {
	slow[0]; // error
}

// --- an implicit cast in ordinary code
abstract Slow(Int) from Int { @:to @:coroutine function toText():String return "a"; }

function ordinary(slow:Slow) {
	final text:String = slow; // error
}

// --- a loop over a suspending iterator in ordinary code
function ordinary(stream:{@:coroutine function hasNext():Bool; @:coroutine function next():Int;}) {
	for (item in stream) trace(item); // error
}

// --- too many arguments
@:coroutine function outer() {
	nap(1); // error
}
