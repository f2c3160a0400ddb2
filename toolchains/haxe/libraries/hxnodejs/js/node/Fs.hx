package js.node;

import sys.io.File;

/** A file's descriptor is its path here. **/
class Fs {
	public static function openSync(path:String, mode:String):String {
		File.append(path).close();
		return path;
	}

	public static function fstatSync(path:String):sys.FileStat {
		return sys.FileSystem.stat(path);
	}

	public static function futimesSync(path:String, accessed:Date, modified:Date):Void {
		Sys.command("touch", ["-d", '@${modified.getTime() / 1000}', path]);
	}

	public static function closeSync(path:String):Void {}

	public static function writeFileSync(path:String, content:String):Void {
		File.saveContent(path, content);
	}

	public static function readFileSync(path:String):haxe.io.Bytes {
		return File.getBytes(path);
	}
}
