/** What one run of a generated program logged. **/
class Transcript {
	static inline var MAX_LINES = 2000;

	public static var current = new Transcript();

	final lines:Array<String> = [];

	public function new() {}

	public static function log(text:String):Void {
		if (current.lines.length < MAX_LINES)
			current.lines.push(text);
	}

	/** Logs and returns `value`, to show when it was evaluated. **/
	public static function note(site:Int, value:Int):Int {
		log('note $site $value');
		return value;
	}

	public function print():Void {
		Out.line(lines.join("\n"));
		if (lines.length == MAX_LINES)
			Out.line("cut short");
	}
}
