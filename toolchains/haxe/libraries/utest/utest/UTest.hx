package utest;

class UTest {
	public static function run(cases:Array<ITest>):Void {
		final runner = new Runner();
		for (instance in cases)
			runner.addCase(instance);
		runner.run();
	}
}
