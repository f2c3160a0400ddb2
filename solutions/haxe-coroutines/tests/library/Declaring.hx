import Probe.*;
import haxe.Exception;
import haxe.coro.*;

using Declaring.Extensions;

interface Speaker<T> {
	@:coroutine function speak(times:Int):T;
}

class Animal implements Speaker<String> {
	public var name = "animal";

	public function new() {}

	@:coroutine public function speak(times:Int):String return name + pause(times);

	@:coroutine public function child():Animal return pause(new Animal());

	@:coroutine public function sum(first = 10, ...rest:Int):Int return pause(first) + rest.length;

	@:coroutine public dynamic function mood():String return pause(name + " calm");

	public function plain(value:Int):Int return value + 1;
}

class Dog extends Animal {
	@:coroutine override function speak(times:Int):String return "dog " + super.speak(pause(times) + 1);

	@:coroutine override function child():Dog return pause(new Dog());

	@:coroutine override function sum(first = 20, ...rest:Int):Int return super.sum(first, ...rest) + super.sum(1, 2, pause(3));

	override function plain(value:Int):Int return 0;

	@:coroutine public function viaSuper():Int return super.plain(pause(1));
}

class Puppy extends Dog {
	@:coroutine override function speak(times:Int):String return "puppy " + super.speak(times);
}

abstract class Template {
	public function new() {}

	@:coroutine abstract function part():Int;

	@:coroutine public function whole():Int return part() + part();
}

class Filled extends Template {
	@:coroutine function part():Int return pause(4);
}

@:generic class Cell<T> {
	final item:T;

	public function new(item:T) this.item = item;

	@:coroutine public function get():T return pause(item);
}

abstract Counter(Int) from Int to Int {
	@:coroutine public function plus(other:Int):Int return this + pause(other);

	@:coroutine public inline function bump():Void this += pause(1);

	@:coroutine public static function make():Counter return pause(5);
}

@:callable abstract Action(Coroutine<() -> Int>) from Coroutine<() -> Int> {}

class Extensions {
	@:coroutine public static function repeat(text:String, times:Int):String return [for (_ in 0...times) pause(text)].join("");
}

class Fields {
	public static final shared:Coroutine<(Int) -> Int> = value -> pause(value) * 2;

	public final own:Coroutine<() -> Int>;

	var base = 3;

	public function new() own = () -> pause(base) + base++;

	@:coroutine public static function count():Int {
		static var calls = 0;
		return calls += pause(1);
	}
}

typedef Mapper = (value:Int) -> Int;

typedef Worker = {
	@:coroutine function speak(times:Int):String;
}

@:coroutine private function identity<T>(value:T):T return pause(value);
@:coroutine @:generic private function specialised<T>(value:T):Array<T> return [value, pause(value)];
@:coroutine private inline function inlined(first:Int, second:Int):Int return pause(second) - pause(first);
@:coroutine private function inferred(value) return pause(value + 1);
@:coroutine private function isEven(n:Int):Bool return n == 0 || isOdd(pause(n - 1));
@:coroutine private function isOdd(n:Int):Bool return n != 0 && isEven(pause(n - 1));
@:coroutine private function options(?number:Int, text = "default", ?flag:Bool):String return '${number ?? 0} ${pause(text)} ${flag == true}';
@:coroutine private function whereFrom(?pos:haxe.PosInfos):String return pause(pos.methodName);

// expect: animal1, dog animal2, puppy dog animal2
function overridesAreDispatchedAndReachSuper() {
	for (animal in [new Animal(), new Dog(), new Puppy()])
		drive(() -> animal.speak(1));
}

// expect: dog animal3
function interfacesHaveCoroutines() {
	final speaker:Speaker<String> = new Dog();
	drive(() -> speaker.speak(2));
}

// expect: animal2
function structuresHaveCoroutines() {
	final worker:Worker = new Animal();
	drive(() -> worker.speak(2));
}

// expect: 2
function anOverrideCanNarrowItsResult() drive(() -> new Dog().child().viaSuper());

// expect: 23, 10
function superCallsPassRestAndDefaultArguments() {
	drive(() -> new Dog().sum());
	drive(() -> new Dog().sum(5, 0, 0));
}

// expect: 8
function abstractMethodsAreCoroutines() drive(() -> new Filled().whole());

// expect: animal calm, cross
function dynamicMethodsCanBeReplaced() {
	final animal = new Animal();
	drive(() -> animal.mood());
	animal.mood = () -> pause("cross");
	drive(() -> animal.mood());
}

// expect: old
function aFunctionFieldIsReadBeforeItsArgumentsRun() {
	final holder = new Replaceable("");
	@:coroutine function replace():Int {
		holder.call = _ -> "new";
		return pause(0);
	}
	drive(() -> holder.call(replace()));
}

// expect: old
function aDynamicFieldIsReadBeforeItsArgumentsRun() {
	final holder:Dynamic = {call: (_:Int) -> "old"};
	@:coroutine function replace():Int {
		holder.call = (_:Int) -> "new";
		return pause(0);
	}
	drive(() -> holder.call(replace()));
}

// expect: b
function aStringKeepsItsMethodsAsDynamic() {
	final text:Dynamic = "abc";
	drive(() -> text.charAt(pause(1)));
}

// expect: kept 1, kept 2
function aStructuresFunctionKeepsItsObject() {
	final byMethod:{dynamic function describe(number:Int):String;} = new Replaceable("kept");
	final byField:{describe:Int->String} = new Replaceable("kept");
	drive(() -> byMethod.describe(pause(1)));
	drive(() -> byField.describe(pause(2)));
}

// expect: 1
function aTailCallGetsItsDefaultArguments() drive(() -> countDown(2, 9));

@:coroutine private function countDown(left:Int, step = 1):Int {
	if (left <= 0)
		return pause(step);
	return countDown(left - 1);
}

@:keep private class Replaceable {
	public var call = (_:Int) -> "old";

	final name:String;

	public function new(name:String) this.name = name;

	public dynamic function describe(number:Int):String return '$name $number';
}

// expect: a1
function functionsHaveTypeParameters() drive(() -> identity("a") + identity(1));

// expect: b2
function localFunctionsHaveTypeParameters() {
	@:coroutine function same<T>(value:T):T return pause(value);
	drive(() -> same("b") + same(2));
}

// expect: c3 dd
function genericInstancesKeepTheirCoroutines() drive(() -> new Cell("c").get() + new Cell(3).get() + " " + specialised("d").join(""));

// expect: 7 10
function abstractsHaveCoroutines() {
	drive(() -> {
		var counter = Counter.make();
		counter.bump();
		counter.bump();
		(counter : Int) + " " + counter.plus(3);
	});
}

// expect: 6
function aCallableAbstractWrapsACoroutine() {
	final action:Action = @:coroutine () -> pause(6);
	drive(() -> action());
}

// expect: abab, ababab
function staticExtensionsAreCoroutines() {
	drive(() -> "ab".repeat(2));
	final bound = "ab".repeat;
	drive(() -> bound(3));
}

// expect: 1, 5, 4
function inlineCoroutinesEvaluateArgumentsInOrder() drive(() -> inlined(seen(1), pause(seen(5))));

// expect: 1
function anInlineCoroutineIsAlsoAValue() {
	final value = inlined;
	drive(() -> value(2, 3));
}

// expect: 9
function callSitesCanInline() drive(() -> inline inferred(8));

// expect: 12
function localFunctionsCanBeInline() {
	drive(() -> {
		@:coroutine inline function double(value:Int) return pause(value) * 2;
		double(double(3));
	});
}

// expect: true false
function coroutinesCanBeMutuallyRecursive() drive(() -> isEven(10) + " " + isEven(7));

// expect: 0 default false, 1 default false, 0 x false, 0 default true, 2 y true
function optionalArgumentsCanBeSkipped() {
	drive(() -> options());
	drive(() -> options(1));
	drive(() -> options("x"));
	drive(() -> options(true));
	drive(() -> options(pause(2), pause("y"), pause(true)));
}

// expect: positionsAreFilledIn
function positionsAreFilledIn() drive(() -> whereFrom());

// expect: 4 default false, 4 z false, animal7
function bindMakesCoroutines() {
	drive(options.bind(4));
	final open = options.bind(4, _);
	drive(() -> open("z"));
	drive(new Animal().speak.bind(7));
}

// expect: dog animal6
function aMethodClosureKeepsItsObject() {
	final speak:Coroutine<(times:Int) -> String> = new Dog().speak;
	drive(() -> speak(5));
}

// expect: 8, 6, 8
function fieldsHoldCoroutines() {
	drive(() -> Fields.shared(4));
	final fields = new Fields();
	drive(fields.own);
	drive(fields.own);
}

// expect: 1, 2
function staticLocalsOutliveACall() for (_ in 0...2) drive(Fields.count);

// expect: 3
function theParameterOfCoroutineCanBeATypedef() {
	final mapper:Coroutine<Mapper> = value -> pause(value) + 1;
	drive(() -> mapper(2));
}

// expect: dog animal2
function coroutineTypesVaryLikeFunctionTypes() {
	final general:Coroutine<(Animal) -> Dog> = animal -> pause(new Dog());
	final special:Coroutine<(Dog) -> Animal> = general;
	drive(() -> special(new Dog()).speak(1));
}

// expect: 2 4
function collectionsHoldCoroutines() {
	final actions:Array<Coroutine<() -> Int>> = [() -> pause(2), function() return pause(4)];
	drive(() -> [for (action in actions) action()].join(" "));
}

// expect: 7
function aCoroutineReturnsACoroutine() {
	@:coroutine function adder(first:Int):Coroutine<(Int) -> Int> return second -> pause(first) + second;
	drive(() -> adder(3)(pause(4)));
}

@:coroutine @:pure private function twice(value:Int):Int return value * 2;

// expect: 8
function aPureCoroutineStillGivesItsResult() drive(() -> twice(1) + twice(pause(3)));

// expect: 5
function thePrimitivesCanBeAskedToInline() drive(() -> 2 + inline Coroutine.suspend(continuation -> continuation.resume(3)));

// expect: named 1, named 2
function nativeAccessToAMethodKeepsItsObject() {
	final thing = new Replaceable("named");
	#if js
	drive(() -> js.Syntax.field(thing, "describe")(pause(1)));
	drive(() -> js.Syntax.code("{0}.describe", thing)(pause(2)));
	#else
	drive(() -> Reflect.callMethod(thing, Reflect.field(thing, "describe"), [pause(1)]));
	drive(() -> untyped thing.describe(pause(2)));
	#end
}
