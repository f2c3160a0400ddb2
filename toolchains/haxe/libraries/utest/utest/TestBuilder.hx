package utest;

import haxe.macro.Context;
import haxe.macro.Expr;

class TestBuilder {
	static final FIXTURES = ["setupClass", "setup", "teardown", "teardownClass"];

	public static function findCases(pack:Array<String>):Array<TypePath> {
		final folder = Context.resolvePath(pack.join("/"));
		final entries = sys.FileSystem.readDirectory(folder);
		entries.sort(Reflect.compare);
		return Lambda.flatMap(entries, entry -> {
			final name = haxe.io.Path.withoutExtension(entry);
			if (sys.FileSystem.isDirectory('$folder/$entry'))
				findCases(pack.concat([entry]));
			else if (entry == '$name.hx' && name != "import")
				[({pack: pack, name: name} : TypePath)];
			else
				[];
		});
	}

	/** Adds `__tests__`, which lists the test methods, so that none is found by reflection. **/
	public static function build():Array<Field> {
		final type = Context.getLocalClass().get();
		final fields = Context.getBuildFields();
		if (type.isInterface)
			return fields;
		final inherits = type.superClass != null && Context.unify(TInst(type.superClass.t, type.superClass.params), Context.getType("utest.ITest"));
		final steps = [inherits ? macro final tests = super.__tests__() : macro final tests:utest.Methods = []];
		for (field in fields) {
			final name = field.name;
			final isStatic = field.access != null && field.access.contains(AStatic);
			switch field.kind {
				case FFun(method) if (!isStatic && (StringTools.startsWith(name, "test") || FIXTURES.contains(name))):
					final call = method.args.length == 1 ? macro this.$name(async) : macro {
						this.$name();
						async.done();
					};
					steps.push(macro if (!Lambda.exists(tests, test -> test.name == $v{name}))
						tests.push({name: $v{name}, run: function(async:utest.Async):Void $call}));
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
