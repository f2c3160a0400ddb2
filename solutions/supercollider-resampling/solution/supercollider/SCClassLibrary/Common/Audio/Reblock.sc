// Pseudo-UGens that give the SynthDef which is being built its own block size or sample rate.

SynthTimingSetting {
	// as in a definition file: a value of -1 means "from the control at controlIndex"
	var <value, <controlIndex;

	*prNew { |value, controlIndex = 0|
		^super.newCopyArgs(value, controlIndex)
	}

	*new { |input|
		var def = UGen.buildSynthDef;
		if(def.isNil) { Error("% can only be used in a SynthDef's function".format(this)).throw };
		^def.addTimingSetting(this.prFromInput(input))
	}

	*prFromInput { |input|
		if(input.isKindOf(SimpleNumber)) {
			if(input == 0 or: { this.prIsValid(input) }) { ^this.prNew(input) };
			"%(%) is not valid, so the server's own value is used".format(this, input).warn;
			^this.prNew(0)
		};
		if(input.isKindOf(OutputProxy) and: { input.source.class.isControlUGen }) {
			^this.prNew(-1, input.source.specialIndex + input.outputIndex)
		};
		Error("% takes a number or a control, not %".format(this, input)).throw
	}

	*prIsValid { |number|
		^number >= 1 and: { number <= this.prMaxValue } and: { number.frac == 0 } and: { number.asInteger.isPowerOfTwo }
	}
}

Reblock : SynthTimingSetting {
	*new { |blockSize = 0| ^super.new(blockSize) }

	// the real limit is the block size of the server
	*prMaxValue { ^1 << 30 }

	*prRead { |stream| ^this.prNew(stream.getInt32, stream.getInt32) }

	writeDef { |file|
		file.putInt32(value.asInteger);
		file.putInt32(controlIndex);
	}
}

Resample : SynthTimingSetting {
	*new { |factor = 1| ^super.new(factor) }

	*prMaxValue { ^1024 }

	*prRead { |stream| ^this.prNew(stream.getFloat, stream.getInt32) }

	writeDef { |file|
		file.putFloat(value.asFloat);
		file.putInt32(controlIndex);
	}
}
