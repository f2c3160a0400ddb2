package utest;

import haxe.macro.Context;
import haxe.macro.Expr;

class TestBuilder {
	/** Adds `__tests__`, which lists the test methods, so that none is found by reflection. **/
	public static function build():Array<Field> {
		final type = Context.getLocalClass().get();
		final fields = Context.getBuildFields();
		if (type.isInterface)
			return fields;
		final inherits = type.superClass != null && Context.unify(TInst(type.superClass.t, type.superClass.params), Context.getType("utest.ITest"));
		final steps = [inherits ? macro final tests = super.__tests__() : macro final tests = new utest.Methods()];
		for (field in fields) {
			final name = field.name;
			final isStatic = field.access != null && field.access.contains(AStatic);
			switch field.kind {
				case FFun(method) if (!isStatic && StringTools.startsWith(name, "test")):
					final call = method.args.length == 1 ? macro this.$name(async) : macro {
						this.$name();
						async.done();
					};
					steps.push(macro tests.set($v{name}, function(async:utest.Async):Void $call));
				case FFun(_) if (!isStatic && name == "setup"):
					steps.push(macro tests.set("setup", function(_):Void this.setup()));
				case _:
			}
		}
		steps.push(macro return tests);
		fields.push({
			name: "__tests__",
			access: inherits ? [AOverride] : [],
			meta: [{name: ":keep", pos: type.pos}],
			kind: FFun({args: [], ret: macro :utest.Methods, expr: macro $b{steps}}),
			pos: type.pos
		});
		return fields;
	}
}
