/** Lines count from 1 and columns from 0. **/
typedef Mapping = {
	final generatedLine:Int;
	final generatedColumn:Int;
	final originalLine:Int;
	final originalColumn:Int;
}

/** Reads the mappings of a version 3 source map. **/
class SourceMap {
	static inline var DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	final lines:Array<String>;

	public function new(json:String) {
		lines = (haxe.Json.parse(json).mappings : String).split(";");
	}

	public function eachMapping(visit:(mapping:Mapping) -> Void):Void {
		var originalLine = 1;
		var originalColumn = 0;
		for (index => line in lines) {
			var generatedColumn = 0;
			for (segment in line.split(",")) {
				final steps = decode(segment);
				if (steps.length > 0)
					generatedColumn += steps[0];
				if (steps.length < 4)
					continue;
				originalLine += steps[2];
				originalColumn += steps[3];
				visit({
					generatedLine: index + 1,
					generatedColumn: generatedColumn,
					originalLine: originalLine,
					originalColumn: originalColumn
				});
			}
		}
	}

	// Base 64 VLQ: five bits a digit, the sixth for "more", and the sign in the lowest bit.
	static function decode(segment:String):Array<Int> {
		final numbers = [];
		var bits = 0;
		var shift = 0;
		for (character in segment.split("")) {
			final digit = DIGITS.indexOf(character);
			bits |= (digit & 31) << shift;
			shift += 5;
			if (digit & 32 == 0) {
				numbers.push(bits & 1 == 0 ? bits >> 1 : -(bits >> 1));
				bits = shift = 0;
			}
		}
		return numbers;
	}
}
