package haxeserver;

import haxe.io.Bytes;
import haxe.io.BytesBuffer;
import sys.io.File;
import sys.io.Process;
import sys.net.Host;
import sys.net.Socket;

/** A compiler that runs with `--server-connect`. Each message is preceded by its length. **/
class HaxeServerSync {
	static inline var PRINT = "\x01";
	static inline var ERROR = "\x02";
	static var launches = 0;

	final process:Process;
	final socket:Socket;
	// Its log goes to a file, which unlike a pipe never fills and can be read without waiting.
	final logPath = Sys.getCwd() + 'server-${launches++}.log';
	var loggedBytes = 0;
	var defaults:Array<String> = [];

	public static function launch(command:String, arguments:Array<String>):HaxeServerSync {
		return new HaxeServerSync([command].concat(arguments));
	}

	function new(command:Array<String>) {
		final listener = new Socket();
		listener.bind(new Host("127.0.0.1"), 0);
		listener.listen(1);
		final script = 'exec "$$@" --server-connect 127.0.0.1:${listener.host().port} >"$$0" 2>&1';
		process = new Process("sh", ["-c", script, logPath].concat(command));
		socket = listener.accept();
		socket.setFastSend(true);
		listener.close();
	}

	public function setDefaultRequestArguments(arguments:Array<String>):Void {
		defaults = arguments;
	}

	public function rawRequest(arguments:Array<String>, ?stdin:Bytes):HaxeServerRequestResult {
		final request = new BytesBuffer();
		request.addString(defaults.concat(stdin == null ? [] : ["-D", "display-stdin"]).concat(arguments).join("\n"));
		if (stdin != null) {
			request.addString(PRINT);
			request.add(stdin);
		}
		socket.output.writeInt32(request.length);
		socket.output.write(request.getBytes());
		final lines = socket.input.read(socket.input.readInt32()).toString().split("\n");
		return {
			hasError: lines.contains(ERROR),
			prints: [for (line in lines) if (line.charAt(0) == PRINT) line.substr(1).split(PRINT).join("\n")],
			stdout: readLog(),
			stderr: lines.filter(line -> line != ERROR && line.charAt(0) != PRINT).join("\n")
		};
	}

	public function close():Void {
		process.kill();
		socket.close();
		process.close();
	}

	function readLog():String {
		final log = File.getBytes(logPath);
		final added = log.getString(loggedBytes, log.length - loggedBytes);
		loggedBytes = log.length;
		return added;
	}
}
