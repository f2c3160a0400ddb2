// Writes synths.scsyndef into the present folder. Run it with the reference's class library.
[
	SynthDef(\string, { |freq = 220|
		var ringing;
		Reblock(1);
		ringing = Decay.ar(Impulse.ar(4), 0.005) * PinkNoise.ar + LocalIn.ar;
		LocalOut.ar(OnePole.ar(DelayC.ar(ringing, 0.05, freq.reciprocal - SampleDur.ir), 0.3).tanh);
		Out.ar(0, ringing ! 2);
	}),
	SynthDef(\folder, { |factor = 4, drive = 6|
		Resample(factor);
		Out.ar(0, LPF.ar((In.ar(8, 2) * drive).fold2(1), 16000));
	})
].writeDefFile("synths", "./");
0.exit;
