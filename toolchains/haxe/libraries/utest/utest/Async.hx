package utest;

/** The suites that use this stand-in finish their tests at once, so nothing waits for `done`. **/
class Async {
	public var isDone(default, null) = false;

	public function new() {}

	public function done():Void {
		isDone = true;
	}
}
