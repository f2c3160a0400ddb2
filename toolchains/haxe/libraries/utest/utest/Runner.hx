package utest;

typedef Progress = {result:{assertations:Array<Assertation>}, done:Int, totals:Int};

/** Prints `utest passed|failed CLASS.METHOD ASSERTIONS` for each test, and exits with 1 after a failure. **/
class Runner {
	public final onProgress = new Listeners<Progress>();
	public final onTestStart = new Listeners<String>();

	final tests:Array<{className:String, name:String, steps:Array<Null<Async->Void>>}> = [];
	var finished = 0;
	var status = 0;

	/** The last step of the running test. **/
	var pending:Null<Async> = null;

	public function new() {}

	public function addCase(instance:ITest):Void {
		final methods:Methods = (cast instance).__tests__();
		final names = [for (method in methods) if (StringTools.startsWith(method.name, "test")) method.name];
		final className = Type.getClassName(Type.getClass(instance));
		for (index => name in names) {
			final steps = ["setup", name, "teardown"];
			if (index == 0)
				steps.unshift("setupClass");
			if (index == names.length - 1)
				steps.push("teardownClass");
			tests.push({className: className, name: '$className.$name', steps: steps.map(step -> Lambda.find(methods, method -> method.name == step)?.run)});
		}
		#if UTEST_SORT
		// For a suite whose classes share state, and that adds them in the file system's order.
		haxe.ds.ArraySort.sort(tests, (a, b) -> Reflect.compare(a.className, b.className));
		#end
	}

	/** Adds an instance of the main class of each module in the package `pack` and below. **/
	public macro function addCases(self:haxe.macro.Expr, pack:String):haxe.macro.Expr {
		return macro $b{TestBuilder.findCases(pack.split(".")).map(path -> macro $self.addCase(new $path()))};
	}

	public function run():Void {
		while (finished < tests.length) {
			final test = tests[finished];
			if (pending == null) {
				onTestStart.notify(test.name);
				Assert.results = [];
			} else if (!pending.isDone) {
				Assert.fail("the test did not finish");
			}
			while (test.steps.length > 0) {
				pending = attempt(test.steps.shift());
				if (!pending.isDone)
					return pending.await(run);
			}
			pending = null;
			conclude(test.name, Assert.results);
		}
		#if js
		js.Syntax.code("process.exitCode = {0}", status);
		#else
		// Once `main` has cleaned up, and whatever threads the tests have left.
		haxe.Timer.delay(() -> Sys.exit(status), 0);
		#end
	}

	function conclude(name:String, results:Array<Assertation>):Void {
		var verdict = "passed";
		for (result in results) {
			switch result {
				case Failure(message, pos):
					print('${pos?.fileName}:${pos?.lineNumber}: $message');
					verdict = "failed";
					status = 1;
				case _:
			}
		}
		print('utest $verdict $name ${results.length}');
		onProgress.notify({result: {assertations: results}, done: ++finished, totals: tests.length});
	}

	static function attempt(step:Null<Async->Void>):Async {
		final async = new Async();
		try {
			if (step == null)
				async.done();
			else
				step(async);
		} catch (error:haxe.Exception) {
			Assert.fail('uncaught: ${error.message}');
			async.done();
		}
		return async;
	}

	static function print(line:String):Void {
		#if js
		js.Syntax.code("console.log({0})", line);
		#else
		Sys.println(line);
		#end
	}
}

private class Listeners<T> {
	final listeners:Array<T->Void> = [];

	public function new() {}

	public function add(listener:T->Void):Void {
		listeners.push(listener);
	}

	public function notify(event:T):Void {
		for (listener in listeners)
			listener(event);
	}
}
