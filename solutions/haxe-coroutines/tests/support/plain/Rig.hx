import Parts;
import Transcript.log;

/** What suspending/Rig.hx does, without coroutines. **/
class Rig {
	public static function pause<T>(site:Int, value:T):T {
		log('pause $site');
		return value;
	}

	public static function echo<T>(site:Int, value:T):T {
		log('echo $site');
		return value;
	}

	public static function fault(site:Int, code:Int):Int {
		log('pause $site');
		if (code % 2 == 0)
			throw new Mishap(code);
		return code;
	}

	public static function race(body:(seed:Int) -> Int):Void {
		for (seed in 1...3) {
			Transcript.current = new Transcript();
			try {
				log('result ${body(seed)}');
			} catch (error:haxe.Exception) {
				log('error ${error.message}');
			}
			Transcript.current.print();
		}
	}
}
