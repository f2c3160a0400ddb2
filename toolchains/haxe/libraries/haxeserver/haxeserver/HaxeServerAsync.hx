package haxeserver;

import haxeserver.process.HaxeServerProcessNode;

/** Answers through a callback, but before it returns. **/
class HaxeServerAsync {
	final server:HaxeServerSync;

	public function new(start:() -> HaxeServerProcessNode) {
		server = start().server;
	}

	public function rawRequest(arguments:Array<String>, stdin:Null<haxe.io.Bytes>, onResult:HaxeServerRequestResult->Void, onError:String->Void):Void {
		onResult(server.rawRequest(arguments, stdin));
	}

	public function stop():Void {
		server.close();
	}
}
