/** Prints the same on every target. **/
class Out {
	public static function line(text:String):Void {
		#if js
		js.Syntax.code("console.log({0})", text);
		#else
		Sys.println(text);
		#end
	}

	/** Runs one program of a batch, between lines that mark its output. **/
	public static function section(name:String, program:() -> Void):Void {
		line('#begin $name');
		try {
			program();
		} catch (error:haxe.Exception) {
			line('uncaught: ${error.message}');
		}
		line('#end $name');
	}
}
