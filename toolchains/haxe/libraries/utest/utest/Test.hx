package utest;

class Test implements ITest {
	public function new() {}
}
