package utest;

import haxe.Constraints.IMap;
import haxe.PosInfos;

class Assert {
	/** Of the running test. **/
	public static var results:Array<Assertation> = [];

	public static function isTrue(condition:Bool, ?message:String, ?pos:PosInfos):Bool {
		return record(condition == true, () -> message ?? "expected true", pos);
	}

	public static function isFalse(condition:Bool, ?message:String, ?pos:PosInfos):Bool {
		return record(condition == false, () -> message ?? "expected false", pos);
	}

	public static function isNull(value:Dynamic, ?message:String, ?pos:PosInfos):Bool {
		return record(value == null, () -> message ?? 'expected null, got $value', pos);
	}

	public static function notNull(value:Dynamic, ?message:String, ?pos:PosInfos):Bool {
		return record(value != null, () -> message ?? "expected a value, got null", pos);
	}

	public static function equals(expected:Dynamic, actual:Dynamic, ?message:String, ?pos:PosInfos):Bool {
		return record(expected == actual, () -> message ?? 'expected $expected, got $actual', pos);
	}

	public static function notEquals(other:Dynamic, actual:Dynamic, ?message:String, ?pos:PosInfos):Bool {
		return record(other != actual, () -> message ?? 'expected anything but $other', pos);
	}

	public static function floatEquals(expected:Float, actual:Float, ?message:String, ?pos:PosInfos):Bool {
		return record(isClose(expected, actual), () -> message ?? 'expected $expected, got $actual', pos);
	}

	public static function same(expected:Dynamic, actual:Dynamic, ?message:String, ?pos:PosInfos):Bool {
		return record(isSame(expected, actual), () -> message ?? 'expected $expected, got $actual', pos);
	}

	public static function contains<T>(value:T, values:Array<T>, ?message:String, ?pos:PosInfos):Bool {
		return record(values.indexOf(value) >= 0, () -> message ?? '$values lacks $value', pos);
	}

	public static function notContains<T>(value:T, values:Array<T>, ?message:String, ?pos:PosInfos):Bool {
		return record(values.indexOf(value) < 0, () -> message ?? '$values has $value', pos);
	}

	public static function stringContains(part:String, text:String, ?message:String, ?pos:PosInfos):Bool {
		return record(text != null && text.indexOf(part) >= 0, () -> message ?? '$text lacks $part', pos);
	}

	public static function raises(action:() -> Void, ?type:Class<Dynamic>, ?message:String, ?pos:PosInfos):Bool {
		try {
			action();
		} catch (error:Dynamic) {
			return isTrue(type == null || Std.isOfType(error, type), message ?? 'unexpected $error', pos);
		}
		return fail(message ?? "expected an exception", pos);
	}

	public static function pass(?message:String, ?pos:PosInfos):Bool {
		return record(true, () -> message, pos);
	}

	public static function fail(?message:String, ?pos:PosInfos):Bool {
		return record(false, () -> message ?? "failed", pos);
	}

	static function record(holds:Bool, describe:() -> String, pos:Null<PosInfos>):Bool {
		results.push(holds ? Success(pos) : Failure(describe(), pos));
		return holds;
	}

	static function isClose(a:Float, b:Float):Bool {
		return a == b || (Math.isNaN(a) && Math.isNaN(b)) || Math.abs(a - b) <= 1e-5;
	}

	static function isSame(a:Dynamic, b:Dynamic):Bool {
		if (a == b)
			return true;
		if (a == null || b == null)
			return false;
		if (a is Float && b is Float)
			return isClose(a, b);
		if (a is Array && b is Array)
			return areSame(a, b);
		if (a is IMap && b is IMap)
			return includes(a, b) && includes(b, a);
		if (Reflect.isEnumValue(a) && Reflect.isEnumValue(b))
			return Type.enumConstructor(a) == Type.enumConstructor(b) && areSame(Type.enumParameters(a), Type.enumParameters(b));
		if (a is String || !Reflect.isObject(a) || !Reflect.isObject(b) || Type.getClass(a) != Type.getClass(b))
			return false;
		final fields = Reflect.fields(a).concat(Reflect.fields(b));
		return areSame([for (name in fields) Reflect.field(a, name)], [for (name in fields) Reflect.field(b, name)]);
	}

	static function areSame(a:Array<Dynamic>, b:Array<Dynamic>):Bool {
		for (index in 0...a.length)
			if (!isSame(a[index], b[index]))
				return false;
		return a.length == b.length;
	}

	static function includes(a:IMap<Dynamic, Dynamic>, b:IMap<Dynamic, Dynamic>):Bool {
		for (key in b.keys())
			if (!a.exists(key) || !isSame(a.get(key), b.get(key)))
				return false;
		return true;
	}
}
