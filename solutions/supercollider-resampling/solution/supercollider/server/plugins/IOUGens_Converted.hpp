/*
    SuperCollider real time audio synthesis system

    This program is free software; you can redistribute it and/or modify it under the terms of the
    GNU General Public License as published by the Free Software Foundation; either version 2 of the
    License, or (at your option) any later version. See the file COPYING.
*/

// The part of IOUGens.cpp for synths with their own block size or sample rate. See SC_SynthWorld.hpp.
//
// Frame k of an audio bus belongs to the synth's sample k * factor. Inputs hold it, and outputs drop the samples in
// between. Control buses are read and written in the first sub-block only.

#pragma once

#include "SC_SynthWorld.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace converted {

/// One channel of an input.
struct Channel {
    float held;
    // The rest is for inputs that may read the last block.
    int32 bus; ///< the bus whose present block is read, or -1 for `lastBlock`
    float* lastBlock; ///< a copy, since the synth's own outputs may overwrite the bus after the first sub-block
};

inline bool IsConverted(const Unit* unit) { return unit->mWorld != unit->mParent->mNode.mWorld; }

inline SynthWorld& WorldOf(const Unit* unit) { return *static_cast<SynthWorld*>(unit->mWorld); }

/// For a constructor. The unit then works as in an ordinary synth, and its outputs hold for the server's block.
inline void RunInFirstSubBlockOnly(Unit* unit) { unit->mWorld = unit->mParent->mNode.mWorld; }

inline bool AllocateChannels(IOUnit* unit, int numChannels) {
    unit->m_channels = WorldOf(unit).Allocate<Channel>(numChannels);
    return unit->m_channels;
}

inline bool AllocateFeedbackChannels(IOUnit* unit) {
    SynthWorld& world = WorldOf(unit);
    const int blockSize = world.mServer->mBufLength;
    float* blocks = world.Allocate<float>(unit->mNumOutputs * blockSize);
    if (!blocks || !AllocateChannels(unit, unit->mNumOutputs))
        return false;
    for (uint32 i = 0; i < unit->mNumOutputs; ++i)
        unit->m_channels[i].lastBlock = blocks + i * blockSize;
    return true;
}

//////////////////////////////////////////////////////////////////////////////////////////////////
// Audio buses

/// Follows the bus input. Of the unit's channels, the first m_numBuses have a bus. Returns whether it has changed.
inline bool FollowBusInput(IOUnit* unit, int numChannels) {
    const float fbusChannel = IN0(0);
    if (fbusChannel == unit->m_fbusChannel)
        return false;
    unit->m_fbusChannel = fbusChannel;

    const World* server = WorldOf(unit).mServer;
    const bool exists = fbusChannel > -1.f && fbusChannel < server->mNumAudioBusChannels;
    unit->m_firstBus = exists ? int32(fbusChannel) : 0;
    unit->m_numBuses = exists ? std::min<int32>(numChannels, server->mNumAudioBusChannels - unit->m_firstBus) : 0;
    return true;
}

inline void ForgetBus(IOUnit* unit) { unit->m_fbusChannel = std::numeric_limits<float>::quiet_NaN(); }

/// An audio bus's block, locked in supernova.
template <bool ReadOnly> class LockedBus {
public:
    LockedBus(const Unit* unit, int32 index):
        mGuard(unit, index, index + 1), mServer(WorldOf(unit).mServer), mIndex(index) { }

    float* Block() const { return mServer->mAudioBus + mIndex * mServer->mBufLength; }

    int32 BlocksSinceWritten() const { return mServer->mBufCounter - mServer->mAudioBusTouched[mIndex]; }

    /// A sub-block covers only part of the block, so what is left in the rest must not pass for a signal.
    float* BlockToWrite() const {
        if (BlocksSinceWritten() != 0) {
            std::fill_n(Block(), mServer->mBufLength, 0.f);
            mServer->mAudioBusTouched[mIndex] = mServer->mBufCounter;
        }
        return Block();
    }

private:
    AudioBusGuard<ReadOnly> mGuard;
    const World* mServer;
    int32 mIndex;
};

/// How a sub-block lies on the bus's frames. The audio units have a calc function for each shape.
enum class Shape {
    OneFrame, ///< it lies within one frame
    SameRate,
    Vectors, ///< the same rate, and whole SIMD vectors
    Resampled
};

/// Calls `choose` with the unit's shape as a constant.
template <typename Choose> inline UnitCalcFunc ForShape(const Unit* unit, Choose choose) {
    const SynthWorld& world = WorldOf(unit);
    if (world.mBufLength <= 1 << world.mFactorLog2)
        return choose(std::integral_constant<Shape, Shape::OneFrame>());
    if (world.mFactorLog2 != 0)
        return choose(std::integral_constant<Shape, Shape::Resampled>());
    if (world.mBufLength % 16 == 0)
        return choose(std::integral_constant<Shape, Shape::Vectors>());
    return choose(std::integral_constant<Shape, Shape::SameRate>());
}

#define SETCALC_FOR_SHAPE(func)                                                                                        \
    (unit->mCalcFunc = ForShape(unit, [](auto shape) { return (UnitCalcFunc)&func<shape.value>; }))

inline void FillSamples(float* out, int numSamples, float value) {
    if (numSamples < 4) {
        out[0] = out[numSamples - 1] = value;
        return;
    }
    for (float* end = out + numSamples; out != end; out += 4)
        out[0] = out[1] = out[2] = out[3] = value;
}

/// Reads the sub-block's part of `block`, which is nullptr for silence.
template <Shape S>
inline void ReadBlock(const SynthWorld& world, const float* block, Channel& channel, float* out, int numSamples) {
    if (S == Shape::OneFrame) {
        // Only on reaching the frame: a later unit of this synth may have replaced it since.
        if (world.mNumBusFrames)
            channel.held = block ? block[world.mBusFrame] : 0.f;
        FillSamples(out, numSamples, channel.held);
    } else if (!block) {
        FillSamples(out, numSamples, 0.f);
    } else if (S == Shape::Resampled) {
        const int factor = 1 << world.mFactorLog2;
        const float* frame = block + world.mBusFrame;
        for (float* end = out + numSamples; out != end; out += factor)
            FillSamples(out, factor, *frame++);
#ifdef NOVA_SIMD
    } else if (S == Shape::Vectors) {
        nova::copyvec_simd(out, block + world.mBusFrame, numSamples);
#endif
    } else {
        std::memcpy(out, block + world.mBusFrame, numSamples * sizeof(float));
    }
}

/// Calls `write(frame, sample)` for each of the sub-block's frames.
template <Shape S, typename Write>
inline void WriteBlock(const SynthWorld& world, float* block, const float* in, Write write) {
    float* frame = block + world.mBusFrame;
    if (S == Shape::OneFrame)
        return write(*frame, *in);
    const int step = S == Shape::Resampled ? 1 << world.mFactorLog2 : 1;
    for (float* end = frame + world.mNumBusFrames; frame != end; ++frame, in += step)
        write(*frame, *in);
}

template <Shape S> void In_next(IOUnit* unit, int inNumSamples) {
    const SynthWorld& world = WorldOf(unit);
    const int numChannels = unit->mNumOutputs;
    FollowBusInput(unit, numChannels);

    int i = 0;
    for (; i < unit->m_numBuses; ++i) {
        const LockedBus<true> bus(unit, unit->m_firstBus + i);
        const float* block = bus.BlocksSinceWritten() == 0 ? bus.Block() : nullptr;
        ReadBlock<S>(world, block, unit->m_channels[i], OUT(i), inNumSamples);
    }
    for (; i < numChannels; ++i)
        ReadBlock<S>(world, nullptr, unit->m_channels[i], OUT(i), inNumSamples);
}

inline void In_Ctor(IOUnit* unit) {
    ClearUnitIfMemFailed(AllocateChannels(unit, unit->mNumOutputs));
    ForgetBus(unit);
    SETCALC_FOR_SHAPE(In_next);
    In_next<Shape::OneFrame>(unit, 1);
}

inline void ChooseSilence(const SynthWorld& world, Channel& channel) {
    channel.bus = -1;
    std::fill_n(channel.lastBlock, world.mServer->mBufLength, 0.f);
}

/// Decides what a channel gives for the server's block, as the ordinary InFeedback does.
inline void ChooseBlock(InFeedback* unit, Channel& channel, int32 index) {
    const SynthWorld& world = WorldOf(unit);
    const LockedBus<true> bus(unit, index);
    const int32 age = bus.BlocksSinceWritten();
    if (age == 0) {
        channel.bus = index;
    } else if (age == 1 && !unit->m_busUsedInPrevCycle) {
        channel.bus = -1;
        std::copy_n(bus.Block(), world.mServer->mBufLength, channel.lastBlock);
    } else {
        ChooseSilence(world, channel);
    }
    unit->m_busUsedInPrevCycle = age == 0;
}

template <Shape S> inline void ReadChosenBlock(const Unit* unit, Channel& channel, float* out, int numSamples) {
    const SynthWorld& world = WorldOf(unit);
    if (channel.bus >= 0)
        ReadBlock<S>(world, LockedBus<true>(unit, channel.bus).Block(), channel, out, numSamples);
    else if (S == Shape::Vectors) // the copy is not aligned
        ReadBlock<Shape::SameRate>(world, channel.lastBlock, channel, out, numSamples);
    else
        ReadBlock<S>(world, channel.lastBlock, channel, out, numSamples);
}

template <Shape S> void InFeedback_next(InFeedback* unit, int inNumSamples) {
    const int numChannels = unit->mNumOutputs;
    if (WorldOf(unit).IsFirstSubBlock()) {
        if (FollowBusInput(unit, numChannels))
            unit->m_busUsedInPrevCycle = false;
        for (int i = 0; i < numChannels; ++i) {
            if (i < unit->m_numBuses)
                ChooseBlock(unit, unit->m_channels[i], unit->m_firstBus + i);
            else
                ChooseSilence(WorldOf(unit), unit->m_channels[i]);
        }
    }
    for (int i = 0; i < numChannels; ++i)
        ReadChosenBlock<S>(unit, unit->m_channels[i], OUT(i), inNumSamples);
}

inline void InFeedback_Ctor(InFeedback* unit) {
    ClearUnitIfMemFailed(AllocateFeedbackChannels(unit));
    ForgetBus(unit);
    SETCALC_FOR_SHAPE(InFeedback_next);
    InFeedback_next<Shape::OneFrame>(unit, 1);
}

/// Calls `write(channel, block)` for each bus, unless no frame begins in this sub-block.
template <Shape S, typename Write> inline void WriteBuses(IOUnit* unit, int numChannels, Write write) {
    if (S == Shape::OneFrame && !WorldOf(unit).mNumBusFrames)
        return;
    FollowBusInput(unit, numChannels);
    for (int i = 0; i < unit->m_numBuses; ++i)
        write(i, LockedBus<false>(unit, unit->m_firstBus + i).BlockToWrite());
}

template <Shape S> void Out_next(IOUnit* unit, [[maybe_unused]] int inNumSamples) {
    const SynthWorld& world = WorldOf(unit);
    WriteBuses<S>(unit, unit->mNumInputs - 1, [&](int i, float* block) {
#ifdef NOVA_SIMD
        if (S == Shape::Vectors)
            return nova::addvec_simd(block + world.mBusFrame, IN(i + 1), inNumSamples);
#endif
        WriteBlock<S>(world, block, IN(i + 1), [](float& frame, float sample) { frame += sample; });
    });
}

inline void Out_Ctor(IOUnit* unit) {
    ForgetBus(unit);
    SETCALC_FOR_SHAPE(Out_next);
}

template <Shape S> inline void ReplaceBuses(IOUnit* unit, int firstInput, [[maybe_unused]] int numSamples) {
    const SynthWorld& world = WorldOf(unit);
    WriteBuses<S>(unit, unit->mNumInputs - firstInput, [&](int i, float* block) {
#ifdef NOVA_SIMD
        if (S == Shape::Vectors)
            return nova::copyvec_simd(block + world.mBusFrame, IN(firstInput + i), numSamples);
#endif
        WriteBlock<S>(world, block, IN(firstInput + i), [](float& frame, float sample) { frame = sample; });
    });
}

template <Shape S> void ReplaceOut_next(IOUnit* unit, int inNumSamples) { ReplaceBuses<S>(unit, 1, inNumSamples); }

inline void ReplaceOut_Ctor(IOUnit* unit) {
    ForgetBus(unit);
    SETCALC_FOR_SHAPE(ReplaceOut_next);
}

template <Shape S> void XOut_next(XOut* unit, int inNumSamples) {
    const SynthWorld& world = WorldOf(unit);
    const float start = unit->m_xfade, next = IN0(1);
    unit->m_xfade = next;
    if (start == next && start == 0.f)
        return;
    if (start == next && start == 1.f)
        return ReplaceBuses<S>(unit, 2, inNumSamples);

    // The ramp is summed sample by sample, so that it rounds as the ordinary unit's does.
    const float slope = CALCSLOPE(next, start);
    const int stepsPerFrame = S == Shape::OneFrame || start == next ? 0 : 1 << world.mFactorLog2;
    WriteBuses<S>(unit, unit->mNumInputs - 2, [&](int i, float* block) {
        float xfade = start;
        WriteBlock<S>(world, block, IN(i + 2), [&](float& frame, float sample) {
            frame += xfade * (sample - frame);
            for (int step = 0; step < stepsPerFrame; ++step)
                xfade += slope;
        });
    });
}

inline void XOut_Ctor(XOut* unit) {
    unit->m_xfade = IN0(1);
    ForgetBus(unit);
    SETCALC_FOR_SHAPE(XOut_next);
}

/// Adds `numFrames` frames to the buses, through a ring of mStartFrame frames for each channel.
template <bool SilentInput> inline void WriteDelayed(OffsetOut* unit, int firstFrame, int numFrames) {
    const SynthWorld& world = WorldOf(unit);
    const int numChannels = unit->mNumInputs - 1, delay = world.mStartFrame;
    for (int i = 0; i < numChannels; ++i) {
        float* ring = unit->m_saved + i * delay;
        auto pass = [&, position = unit->m_ringPosition](int k) mutable {
            const float delayed = std::exchange(ring[position], SilentInput ? 0.f : IN(i + 1)[k << world.mFactorLog2]);
            if (++position == delay)
                position = 0;
            return delayed;
        };
        if (i < unit->m_numBuses) {
            const LockedBus<false> bus(unit, unit->m_firstBus + i);
            float* frames = bus.BlockToWrite() + firstFrame;
            for (int k = 0; k < numFrames; ++k)
                frames[k] += pass(k);
        } else {
            for (int k = 0; k < numFrames; ++k)
                pass(k);
        }
    }
    unit->m_ringPosition = (unit->m_ringPosition + numFrames) % delay;
}

inline void OffsetOut_next(OffsetOut* unit, int) {
    const SynthWorld& world = WorldOf(unit);
    if (!world.mNumBusFrames)
        return;
    FollowBusInput(unit, unit->mNumInputs - 1);
    WriteDelayed<false>(unit, world.mBusFrame, world.mNumBusFrames);
}

inline void OffsetOut_Stop(Unit* unit, int inFirstBusFrame) {
    const int numFrames = WorldOf(unit).mServer->mBufLength - inFirstBusFrame;
    WriteDelayed<true>(static_cast<OffsetOut*>(unit), inFirstBusFrame, numFrames);
}

inline void OffsetOut_Ctor(OffsetOut* unit) {
    SynthWorld& world = WorldOf(unit);
    unit->m_saved = nullptr;
    if (world.mStartFrame == 0)
        return converted::Out_Ctor(unit);

    unit->m_saved = world.Allocate<float>((unit->mNumInputs - 1) * world.mStartFrame);
    ClearUnitIfMemFailed(unit->m_saved);
    ForgetBus(unit);
    unit->m_numBuses = 0;
    unit->m_ringPosition = 0;
    unit->m_stopHandler = { OffsetOut_Stop, unit, nullptr };
    world.AddStopHandler(unit->m_stopHandler);
    SETCALC(OffsetOut_next);
}

inline void OffsetOut_Dtor(OffsetOut* unit) {
    // A bundle that is due at the very end of a block gives supernova an offset of a whole block.
    const SynthWorld& world = WorldOf(unit);
    if (unit->m_saved)
        WriteDelayed<true>(unit, 0, std::min(world.mStartFrame, world.mServer->mBufLength));
}

//////////////////////////////////////////////////////////////////////////////////////////////////
// Controls and control buses

enum { kNotMapped, kMappedToControlBus, kMappedToAudioBus }; // the values of Graph::mControlRates

template <Shape S> void AudioControl_next(AudioControl* unit, int inNumSamples) {
    const Graph* graph = unit->mParent;
    const int numChannels = unit->mNumOutputs;
    const int* mappings = graph->mControlRates + unit->mSpecialIndex;

    if (WorldOf(unit).IsFirstSubBlock()) {
        float** sources = graph->mMapControls + unit->mSpecialIndex;
        if (std::exchange(unit->m_prevBus, *sources) != *sources)
            unit->m_busUsedInPrevCycle = false;
        for (int i = 0; i < numChannels; ++i) {
            if (mappings[i] == kMappedToAudioBus)
                ChooseBlock(unit, unit->m_channels[i], graph->mAudioBusOffsets[unit->mSpecialIndex + i]);
            else
                unit->m_channels[i].held = *sources[i];
        }
    }

    for (int i = 0; i < numChannels; ++i) {
        Channel& channel = unit->m_channels[i];
        float* out = OUT(i);
        if (mappings[i] == kMappedToAudioBus) {
            ReadChosenBlock<S>(unit, channel, out, inNumSamples);
        } else if (mappings[i] == kMappedToControlBus) {
            float value = unit->prevVal[i];
            const float slope = CALCSLOPE(channel.held, value);
            for (int j = 0; j < inNumSamples; ++j, value += slope)
                out[j] = value;
            unit->prevVal[i] = value;
        } else {
            FillSamples(out, inNumSamples, channel.held);
        }
    }
}

inline void AudioControl_Ctor(AudioControl* unit) {
    ClearUnitIfMemFailed(AllocateFeedbackChannels(unit));
    SETCALC_FOR_SHAPE(AudioControl_next);
    AudioControl_next<Shape::OneFrame>(unit, 1);
}

inline void TrigControl_next(Unit* unit, int inNumSamples) {
    if (WorldOf(unit).IsFirstSubBlock())
        return TrigControl_next_k(unit, inNumSamples);
    const int* mappings = unit->mParent->mControlRates + unit->mSpecialIndex;
    for (uint32 i = 0; i < unit->mNumOutputs; ++i) {
        if (mappings[i] == kNotMapped)
            OUT0(i) = 0.f;
    }
}

inline float Lag(float& y1, float b1, float target) { return y1 = zapgremlins(target + b1 * (y1 - target)); }

inline void LagControl_next(LagControl* unit, int) {
    const int numChannels = unit->mNumOutputs;
    if (WorldOf(unit).IsFirstSubBlock()) {
        for (int i = 0; i < numChannels; ++i)
            unit->m_channels[i].held = *unit->mParent->mMapControls[unit->mSpecialIndex + i];
    }
    for (int i = 0; i < numChannels; ++i)
        OUT0(i) = Lag(unit->m_y1[i], unit->m_b1[i], unit->m_channels[i].held);
}

inline void LagControl_Ctor(LagControl* unit) {
    ClearUnitIfMemFailed(AllocateChannels(unit, unit->mNumOutputs));
    SETCALC(LagControl_next);
    LagControl_next(unit, 1);
}

inline void LagIn_next(LagIn* unit, int inNumSamples) {
    const int numChannels = unit->mNumOutputs;
    if (WorldOf(unit).IsFirstSubBlock()) {
        In_next_k(unit, inNumSamples);
        for (int i = 0; i < numChannels; ++i)
            unit->m_channels[i].held = OUT0(i);
    }
    for (int i = 0; i < numChannels; ++i)
        OUT0(i) = Lag(unit->m_y1[i], unit->m_b1, unit->m_channels[i].held);
}

inline void LagIn_Ctor(LagIn* unit) {
    ClearUnitIfMemFailed(AllocateChannels(unit, unit->mNumOutputs));
    SETCALC(LagIn_next);
}

inline void InTrig_next(IOUnit* unit, int inNumSamples) {
    SynthWorld& world = WorldOf(unit);
    if (world.IsFirstSubBlock()) {
        // Whether a bus is fresh is told by the server's counter.
        unit->mWorld = world.mServer;
        InTrig_next_k(unit, inNumSamples);
        unit->mWorld = &world;
    } else {
        for (uint32 i = 0; i < unit->mNumOutputs; ++i)
            OUT0(i) = 0.f;
    }
}

inline void InTrig_Ctor(IOUnit* unit) {
    SETCALC(InTrig_next);
    InTrig_next(unit, 1);
}

#undef SETCALC_FOR_SHAPE

} // namespace converted
