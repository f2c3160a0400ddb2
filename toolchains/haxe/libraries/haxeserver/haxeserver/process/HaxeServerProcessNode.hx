package haxeserver.process;

class HaxeServerProcessNode {
	public final server:HaxeServerSync;

	public function new(command:String, arguments:Array<String>, options:{}, onStart:() -> Void) {
		server = HaxeServerSync.launch(command, arguments);
		onStart();
	}
}
