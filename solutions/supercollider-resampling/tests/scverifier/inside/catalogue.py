"""The unit generators that graphs are drawn from, with inputs that make them act within 50 ms.

Clip, Convolution3, Delay2, Pitch, Ramp and Vibrato are left out: they read memory that is not
theirs or that nothing has written, so the unpatched server does not repeat what they give.
"""

from dataclasses import dataclass
from enum import Enum, auto

from scverifier.synthdef import Rate


class Source(Enum):
    SIGNAL = auto()  # at the unit's rate, within ±1
    AUDIO = auto()
    TRIGGER = auto()
    SOUND = auto()  # a buffer that was read from a file of 44.1 kHz
    OWN_BUFFER = auto()
    LOCAL_BUFFER = auto()


@dataclass(frozen=True)
class Between:
    """A constant, or if it `moves`, perhaps a signal."""

    low: float
    high: float
    moves: bool = True


Slot = Source | Between | float


@dataclass(frozen=True)
class Entry:
    name: str
    rates: tuple[Rate, ...]
    slots: tuple[Slot, ...]
    outputs: int


def fixed(low: float, high: float) -> Between:
    return Between(low, high, moves=False)


def _entries(names: str, rates: tuple[Rate, ...], *slots: Slot, outputs: int = 1) -> list[Entry]:
    return [Entry(name, rates, slots, outputs) for name in names.split()]


AR, KR, IR = (Rate.AUDIO,), (Rate.CONTROL,), (Rate.SCALAR,)
BOTH = AR + KR
IN, AUDIO, TRIG = Source.SIGNAL, Source.AUDIO, Source.TRIGGER
SOUND, OWN, LOCAL = Source.SOUND, Source.OWN_BUFFER, Source.LOCAL_BUFFER
HZ, SLOW_HZ, UNIT = Between(60, 6000), Between(40, 300), Between(0.05, 0.95)
SHORT_S, DELAY_S, PAN = Between(0.001, 0.02), Between(0.0002, 0.005), Between(-1, 1)

PROCESSORS = [
    *_entries("SinOsc SinOscFB LFSaw LFTri LFPar LFCub Impulse", BOTH, SLOW_HZ, fixed(0, 1)),
    *_entries("SinOsc FSinOsc Pulse", AR, HZ, UNIT),
    *_entries("LFPulse VarSaw", BOTH, SLOW_HZ, 0, UNIT),
    *_entries("Saw LFNoise0 LFNoise1 LFNoise2 LFClipNoise Dust Dust2", AR, HZ),
    *_entries("LFDNoise0 LFDNoise1 LFDNoise3 LFDClipNoise LFNoise1 Dust", BOTH, SLOW_HZ),
    *_entries("WhiteNoise PinkNoise BrownNoise GrayNoise ClipNoise", BOTH),
    *_entries("Blip", AR, SLOW_HZ, Between(2, 60)),
    *_entries("SyncSaw", AR, SLOW_HZ, HZ),
    *_entries("Formant", AR, SLOW_HZ, HZ, Between(400, 900)),
    *_entries("Klang", AR, 1, 0, fixed(100, 900), 0.5, 0, fixed(900, 5000), 0.3, 1),
    *_entries("Klank", AR, IN, 1, 0, 1, fixed(100, 900), 0.1, 0.02, fixed(900, 5000), 0.1, 0.01),
    *_entries("LFGauss", BOTH, SHORT_S, 0.3, 0, 1, 0),
    *_entries("PSinGrain", AR, fixed(100, 900), 10, 0.5),
    *_entries("Gendy1", AR, 1, 1, 1, 1, 300, 900, 0.5, 0.5, 12, 12),
    *_entries("Logistic", AR, 3.8, HZ, 0.4),
    *_entries("HenonN HenonL HenonC", AR, HZ, 1.4, 0.3, 0, 0),
    *_entries("StandardN StandardL", AR, HZ, 1, 0.5, 0),
    *_entries("LorenzL", AR, HZ, 10, 28, 2.667, 0.05, 0.1, 0, 0),
    *_entries("Line XLine", BOTH, fixed(0.1, 1), fixed(0.1, 1), fixed(0.002, 0.04), 0),
    *_entries("Linen", KR, IN, SHORT_S, 1, SHORT_S, 0),
    *_entries("EnvGen", BOTH, TRIG, 1, 0, 1, 0, 0, 2, -99, -99, 1, 0.002, 5, -4, 0, 0.004, 1, 0),
    *_entries("LPF HPF", AR, IN, HZ),
    *_entries("RLPF RHPF BPF BRF Resonz TwoPole TwoZero APF", AR, IN, HZ, UNIT),
    *_entries("BLowPass BHiPass BBandPass BBandStop BAllPass", AR, IN, HZ, UNIT),
    *_entries("MidEQ BPeakEQ BLowShelf BHiShelf", AR, IN, HZ, UNIT, Between(-9, 9)),
    *_entries("MoogFF", AR, IN, HZ, Between(0, 3), 0),
    *_entries("Ringz", AR, IN, HZ, SHORT_S),
    *_entries("Formlet", AR, IN, HZ, 0.001, SHORT_S),
    *_entries("OnePole OneZero Integrator LeakDC PeakFollower", BOTH, IN, UNIT),
    *_entries("Lag Lag2 Lag3 Decay Trig Trig1 TDelay", BOTH, IN, SHORT_S),
    *_entries("LagUD Lag2UD Lag3UD Decay2 Amplitude", BOTH, IN, DELAY_S, SHORT_S),
    *_entries("VarLag", BOTH, IN, SHORT_S, 0),
    *_entries("Slew", BOTH, IN, Between(50, 900), Between(50, 900)),
    *_entries("LPZ1 HPZ1 LPZ2 HPZ2 BPZ2 BRZ2 Delay1 Slope ZeroCrossing", BOTH, IN),
    *_entries("Median", BOTH, 5, IN),
    *_entries("FOS", AR, IN, UNIT, UNIT, UNIT),
    *_entries("Hilbert", AR, IN, outputs=2),
    *_entries("FreqShift", AR, IN, SLOW_HZ, 0),
    *_entries("Compander", AR, IN, IN, 0.2, 1, 0.3, DELAY_S, SHORT_S),
    *_entries("Limiter Normalizer", AR, IN, 0.3, fixed(0.001, 0.005)),
    *_entries("RunningSum", BOTH, IN, 20),
    *_entries("FreeVerb", AR, IN, UNIT, UNIT, UNIT),
    *_entries("Spring", AR, IN, Between(1000, 9000), 0.01),
    *_entries("Ball TBall", AR, IN, 10, 0.01, 0.01),
    *_entries("Pan2 LinPan2", BOTH, IN, PAN, UNIT, outputs=2),
    *_entries("XFade2 LinXFade2", AR, IN, IN, PAN, 1),
    *_entries("Balance2", AR, IN, IN, PAN, UNIT, outputs=2),
    *_entries("Rotate2", AR, IN, IN, PAN, outputs=2),
    *_entries("PanAz", AR, IN, PAN, 1, 2, 0.5, outputs=3),
    *_entries("Fold Wrap InRange Schmidt", BOTH, IN, Between(-0.5, 0), Between(0.1, 0.5)),
    *_entries("MulAdd", BOTH, IN, PAN, PAN),
    *_entries("Latch Gate Peak RunningMin RunningMax", BOTH, IN, TRIG),
    *_entries("Timer ToggleFF", BOTH, TRIG),
    *_entries("PulseCount SetResetFF", BOTH, TRIG, TRIG),
    *_entries("Sweep", BOTH, TRIG, SLOW_HZ),
    *_entries("TRand TExpRand", BOTH, 0.1, 1, TRIG),
    *_entries("A2K", KR, AUDIO),
    *_entries("Amplitude", KR, AUDIO, DELAY_S, SHORT_S),
    *_entries("SampleRate SampleDur RadiansPerSample ControlRate ControlDur BlockSize", IR),
]

# Those that keep samples: in delay lines, in buffers, or for a transform.
STORES = [
    *_entries("DelayN DelayL DelayC", BOTH, IN, 0.01, DELAY_S),
    *_entries("CombN CombL CombC AllpassN AllpassL AllpassC", AR, IN, 0.01, DELAY_S, SHORT_S),
    *_entries("BufDelayN BufDelayL BufDelayC", AR, OWN, IN, Between(0.0001, 0.0005)),
    *_entries("BufCombL BufAllpassC", AR, LOCAL, IN, Between(0.0001, 0.0005), SHORT_S),
    *_entries("Pluck", AR, IN, TRIG, 0.01, DELAY_S, SHORT_S, 0.3),
    *_entries("PitchShift", AR, IN, 0.005, Between(0.5, 2), 0, 0),
    *_entries("PlayBuf", BOTH, SOUND, Between(0.3, 2), 1, 0, 1, 0),
    *_entries("BufRateScale BufDur BufSampleRate", KR + IR, SOUND),
    *_entries("BufRateScale BufDur BufSampleRate", KR + IR, LOCAL),
    *_entries("Osc OscN", AR, SOUND, SLOW_HZ, 0),
    *_entries("Shaper", AR, SOUND, IN),
    *_entries("TGrains", AR, TRIG, SOUND, Between(0.5, 2), 0.01, DELAY_S, PAN, 0.5, 4, outputs=2),
    *_entries("GrainSin", AR, TRIG, DELAY_S, HZ, 0, -1, 64),
    *_entries("GrainFM", AR, TRIG, DELAY_S, HZ, SLOW_HZ, 2, 0, -1, 64),
    *_entries("GrainIn", AR, TRIG, DELAY_S, IN, 0, -1, 64),
    *_entries("GrainBuf", AR, TRIG, DELAY_S, SOUND, Between(0.5, 2), UNIT, 2, 0, -1, 64),
    *_entries("Warp1", AR, SOUND, UNIT, Between(0.5, 2), 0.005, -1, 4, 0, 2),
    *_entries("Convolution", AR, IN, IN, 256),
    *_entries("Convolution2", AR, IN, SOUND, 0, 256),
    *_entries("Convolution2L", AR, IN, SOUND, 0, 256, 1),
]

# Each takes an FFT's chain first. SPECTRAL units pass it on, and ANALYSERS give a signal.
SPECTRAL = [
    *_entries("PV_MagAbove PV_MagBelow PV_BrickWall PV_MagClip", KR, UNIT),
    *_entries("PV_MagSmear", KR, 3),
    *_entries("PV_BinShift", KR, Between(0.5, 2), 1, 0),
    *_entries("PV_RandComb", KR, UNIT, 0),
    *_entries("PV_Conj PV_PhaseShift90", KR),
]
ANALYSERS = [
    *_entries("SpecCentroid SpecFlatness", KR),
    *_entries("SpecPcile", KR, 0.5, 1, 0),
    *_entries("PV_HainsworthFoote", AR, 0.5, 0.5, 0.001, 0.004),
    *_entries("PV_JensenAndersen", AR, 0.25, 0.25, 0.25, 0.25, 0.001, 0.004),
]
