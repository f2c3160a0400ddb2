/** Without a use of `haxe.Log.trace`, JavaScript hands values to `console.log`, which formats them in its own way. **/
@:keep
class SameTrace {
	public static function get() {
		return haxe.Log.trace;
	}
}
