import Probe.*;
import haxe.Exception;
import haxe.coro.*;

private enum Tree {
	Leaf(value:Int);
	Fork(left:Tree, right:Tree);
}

private class Custom extends Exception {}

private class Point {
	public var x:Int;
	public var y:Int;

	public inline function new(x:Int, y:Int) {
		this.x = x;
		this.y = y;
	}
}

@:nullSafety(Strict)
private class Safe {
	@:coroutine public static function length(?text:String):Int {
		final found:Null<String> = pause(text);
		return found == null ? -1 : pause(0) + found.length;
	}

	@:coroutine public static function both():Int return length() + length("abc");
}

// expect: a=1 b=2
function mapsAreIteratedByKeyAndValue() {
	drive(() -> {
		final pairs = [for (key => value in pause(["a" => 1, "b" => 2])) pause(key) + "=" + pause(value)];
		pairs.sort(Reflect.compare);
		pairs.join(" ");
	});
}

// expect: 4
function mapComprehensionsSuspend() drive(() -> [for (i in 0...3) pause(i) => pause(i * i)][2]);

// expect: 1 2 3
function whileComprehensionsSuspend() {
	var i = 0;
	drive(() -> [while (pause(i) < 3) pause(++i)].join(" "));
}

// expect: 1, test, test, 3, test, end
function continueInDoWhileRunsTheCondition() {
	drive(() -> {
		var i = 0;
		do {
			if (pause(++i) == 2)
				continue;
			log(i);
		} while (pause(seen("test")) != null && i < 3);
		"end";
	});
}

// expect: 0, 1, end
function breakInASwitchLeavesTheLoop() {
	drive(() -> {
		for (i in 0...9) {
			switch pause(i) {
				case 2: break;
				case other: log(other);
			}
		}
		"end";
	});
}

// expect: 2
function returnLeavesALoopThatDoesNotSuspend() {
	drive(function() {
		pause(0);
		for (i in 0...9)
			try if (i == 2) return i catch (_) {}
		return -1;
	});
}

// expect: 6
function patternsDestructureAcrossPauses() {
	@:coroutine function sum(tree:Tree):Int {
		return switch pause(tree) {
			case Leaf(value): pause(value);
			case Fork(left, right): sum(left) + sum(right);
		}
	}
	drive(() -> sum(Fork(Leaf(1), Fork(Leaf(2), Leaf(3)))));
}

// expect: 3, small 6
function extractorsSuspendOnce() {
	drive(() -> switch 3 {
		case pause(seen(_)) * 2 => 8: "eight";
		case pause(seen(_)) * 2 => double: 'small $double';
	});
}

// expect: first, second, two
function guardsRunInOrder() {
	drive(() -> switch [1, 2] {
		case [1, _] if (pause(seen("first")) == null): "one";
		case [_, 2] if (pause(seen("second")) != null): "two";
		case _: "none";
	});
}

// expect: b 2
function structuresAndArraysMatch() {
	drive(() -> switch pause({name: "b", items: [1, 2]}) {
		case {name: "a"}: "a";
		case {name: name, items: [_, last]}: pause(name) + " " + last;
		case _: "none";
	});
}

// expect: 1 and 2
function interpolationSuspends() drive(() -> '${pause(1)} and ${pause(2)}');

// expect: 11
function aVariableIsReadBeforeALaterPause() {
	var x = 1;
	@:coroutine function change():Int {
		x = 100;
		return pause(10);
	}
	drive(() -> x += change());
}

// expect: false true
function shortCircuitsSkipTheirPauses() drive(() -> (pause(false) && pause(seen(true))) + " " + (pause(true) || pause(seen(false))));

// expect: fallback
function safeNavigationSkipsItsArguments() {
	final absent:Null<String> = null;
	drive(() -> pause(absent)?.charAt(pause(seen(0))) ?? pause("fallback"));
}

// expect: 7
function inlinedObjectsSurviveAPause() {
	drive(() -> {
		final point = new Point(pause(1), 2);
		point.x += pause(4);
		point.x + point.y;
	});
}

// expect: 2
function nullSafetyAcceptsCoroutines() drive(Safe.both);

// expect: 4294967296 4294967295
function numericAbstractsSuspend() {
	drive(() -> {
		var wide:haxe.Int64 = 65536;
		wide *= pause(wide);
		final unsigned:UInt = pause(0);
		haxe.Int64.toStr(wide) + " " + (unsigned - pause(1));
	});
}

// expect: true, bad cast
function checkedCastsSuspend() {
	drive(() -> {
		log(pause(("s" : Any)) is String);
		try cast(pause(("s" : Any)), Custom).message catch (_) "bad cast";
	});
}

// expect: 1 2
function dynamicCallsSuspendInTheirArguments() {
	final items:Dynamic = [1];
	drive(() -> {
		items.push(pause(2));
		items.join(pause(" "));
	});
}

// expect: int 1, string s, custom c, other e
function catchesAreChosenByType() {
	for (thrown in ([1, "s", new Custom("c"), new Exception("e")] : Array<Dynamic>))
		drive(() -> try throw pause(thrown) catch (value:Int) 'int ${pause(value)}' catch (value:String) 'string $value' catch (error:Custom)
			'custom ${error.message}' catch (error) 'other ${pause(error).message}');
}

// expect: true
function aDynamicCatchSeesTheThrownValue() {
	final thrown = {code: 1};
	@:coroutine function inner():Bool throw pause(thrown);
	drive(() -> try inner() catch (value:Dynamic) value == thrown);
}

// expect: inner, true
function rethrowKeepsTheException() {
	final thrown = new Custom("c");
	drive(() -> try {
		try {
			throw pause(thrown);
		} catch (error:Custom) {
			log(pause("inner"));
			throw error;
		}
	} catch (error:Exception) error == thrown);
}

// expect: threw second
function aCatchDoesNotCatchItsOwnException() drive(() -> try fail(pause("first")) catch (_) fail(pause("second")));

// expect: threw outside
function breakLeavesTheTry() {
	drive(() -> {
		while (true)
			try if (pause(true)) break catch (_) log("wrong");
		fail("outside");
	});
}

// expect: caught
function errorsOfTheTargetAreCaught() {
	final absent:Point = null;
	drive(() -> try Std.string(pause(absent).x) catch (_) pause("caught"));
}

// expect: 0 1 2
function eachIterationHasItsOwnVariable() {
	drive(() -> {
		final getters = [];
		for (i in 0...pause(3)) {
			pause(0);
			getters.push(() -> i);
		}
		[for (getter in getters) getter()].join(" ");
	});
}

// expect: 11 21
function closuresOfOneIterationShareItsVariable() {
	drive(() -> {
		final getters = [];
		var i = 0;
		while (i++ < 2) {
			var value = i * 10;
			getters.push(() -> value);
			final bump = () -> value++;
			pause(0);
			bump();
		}
		[for (getter in getters) getter()].join(" ");
	});
}

// expect: 2, 1
function shadowedVariablesStayApart() {
	drive(() -> {
		var x = 1;
		{
			var x = pause(2);
			pause(0);
			log(x);
		}
		x;
	});
}
