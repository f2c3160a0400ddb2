package utest;

typedef Progress = {result:{assertations:Array<Assertation>}, done:Int, totals:Int};

/** Prints `utest passed|failed CLASS.METHOD ASSERTIONS` for each test, and exits with 1 after a failure. **/
class Runner {
	public final onProgress = new Listeners<Progress>();
	public final onTestStart = new Listeners<String>();

	final tests:Array<{name:String, setup:Null<Async->Void>, body:Async->Void}> = [];

	public function new() {}

	public function addCase(instance:ITest):Void {
		final methods:Methods = (cast instance).__tests__();
		final names = [for (name in methods.keys()) if (name != "setup") name];
		names.sort(Reflect.compare);
		final className = Type.getClassName(Type.getClass(instance));
		for (name in names)
			tests.push({name: '$className.$name', setup: methods.get("setup"), body: methods.get(name)});
	}

	public function run():Void {
		var failures = 0;
		for (index => test in tests) {
			onTestStart.notify(test.name);
			final results = Assert.results = [];
			attempt(test.setup, test.body);
			var verdict = "passed";
			for (result in results) {
				switch result {
					case Failure(message, pos):
						print('${pos?.fileName}:${pos?.lineNumber}: $message');
						verdict = "failed";
					case _:
				}
			}
			if (verdict == "failed")
				failures++;
			print('utest $verdict ${test.name} ${results.length}');
			onProgress.notify({result: {assertations: results}, done: index + 1, totals: tests.length});
		}
		if (failures > 0)
			#if js js.Syntax.code("process.exitCode = 1") #else Sys.exit(1) #end;
	}

	static function attempt(setup:Null<Async->Void>, body:Async->Void):Void {
		final async = new Async();
		try {
			if (setup != null)
				setup(async);
			body(async);
			if (!async.isDone)
				Assert.fail("the test did not finish");
		} catch (error:haxe.Exception) {
			Assert.fail('uncaught: ${error.message}');
		}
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
