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

// --- too many arguments
@:coroutine function outer() {
	nap(1); // error
}
