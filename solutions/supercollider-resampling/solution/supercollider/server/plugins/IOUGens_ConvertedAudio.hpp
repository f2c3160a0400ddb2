/*
    SuperCollider real time audio synthesis system

    This program is free software; you can redistribute it and/or modify it under the terms of the
    GNU General Public License as published by the Free Software Foundation; either version 2 of the
    License, or (at your option) any later version. See the file COPYING.
*/

// The audio bus units of IOUGens.cpp, in synths with their own block size or sample rate. See SC_SynthWorld.hpp.
//
// Frame k of an audio bus belongs to the synth's sample k * factor. Inputs hold it, and outputs drop the samples in
// between.

#pragma once

#include "SC_SynthWorld.hpp"

#include <boost/config.hpp>

#include <algorithm>
#include <limits>
#include <utility>

namespace converted {

/// One channel of an input.
struct Channel {
    float held;
    float lagged; ///< LagIn's output, for any number of channels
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

/// Reads the sub-block's part of `block`, which is nullptr for silence.
inline void ReadBlock(const SynthWorld& world, const float* block, Channel& channel, float* out, int numSamples) {
    if (numSamples <= 1 << world.mFactorLog2) {
        // Only on reaching the frame: a later unit of this synth may have replaced it since.
        if (world.mNumBusFrames)
            channel.held = block ? block[world.mBusFrame] : 0.f;
        std::fill_n(out, numSamples, channel.held);
    } else if (!block) {
        std::fill_n(out, numSamples, 0.f);
    } else if (world.mFactorLog2 == 0) {
        std::copy_n(block + world.mBusFrame, numSamples, out);
    } else {
        for (int i = 0; i < numSamples; ++i)
            out[i] = block[world.mBusFrame + (i >> world.mFactorLog2)];
    }
}

/// For each bus, calls `makeWrite()`, and its result with each of the sub-block's frames and the sample for it.
template <typename MakeWrite> inline void WriteBuses(IOUnit* unit, int firstInput, MakeWrite makeWrite) {
    const SynthWorld& world = WorldOf(unit);
    if (!world.mNumBusFrames)
        return;
    FollowBusInput(unit, unit->mNumInputs - firstInput);
    for (int i = 0; i < unit->m_numBuses; ++i) {
        const LockedBus<false> bus(unit, unit->m_firstBus + i);
        float* frames = bus.BlockToWrite() + world.mBusFrame;
        auto write = makeWrite();
        for (int k = 0; k < world.mNumBusFrames; ++k)
            write(frames[k], IN(firstInput + i)[k << world.mFactorLog2]);
    }
}

struct Add {
    void operator()(float& frame, float sample) const { frame += sample; }
};

struct Replace {
    void operator()(float& frame, float sample) const { frame = sample; }
};

//////////////////////////////////////////////////////////////////////////////////////////////////
// In, Out and ReplaceOut. Each has a general calc function, and a fast one for each common shape of sub-block. The
// fast ones serve while the unit stays on buses that have been written in this block. NumChannels is 0 for any number.

inline bool HasPresentBuses(const IOUnit* unit, const SynthWorld& world) {
    return IN0(0) == unit->m_fbusChannel && unit->m_presentIn == world.mServer->mBufCounter;
}

/// The slow test, made once in a block. An output makes its buses present, unless one of them does not exist.
template <bool IsInput> bool FindPresentBuses(IOUnit* unit, int numChannels) {
    FollowBusInput(unit, numChannels);
    const World* server = WorldOf(unit).mServer;
    bool arePresent = unit->m_numBuses == numChannels;
    for (int i = 0; arePresent && i < numChannels; ++i) {
        const LockedBus<IsInput> bus(unit, unit->m_firstBus + i);
        if constexpr (IsInput)
            arePresent = bus.BlocksSinceWritten() == 0;
        else
            bus.BlockToWrite();
    }
    unit->m_bus = server->mAudioBus + unit->m_firstBus * server->mBufLength;
    unit->m_presentIn = uint32(server->mBufCounter) - !arePresent;
    return arePresent;
}

/// Out of line, so that the fast functions need no stack frame.
template <typename Kind, auto Fast> BOOST_NOINLINE void FindBusesFirst(IOUnit* unit, int inNumSamples) {
    if (Kind::FindBuses(unit))
        Fast(unit, inNumSamples);
    else
        Kind::Next(unit, inNumSamples);
}

struct In {
    static void Next(IOUnit* unit, int inNumSamples) {
        const SynthWorld& world = WorldOf(unit);
        const int numChannels = unit->mNumOutputs;
        FollowBusInput(unit, numChannels);

        int i = 0;
        for (; i < unit->m_numBuses; ++i) {
            const LockedBus<true> bus(unit, unit->m_firstBus + i);
            const float* block = bus.BlocksSinceWritten() == 0 ? bus.Block() : nullptr;
            ReadBlock(world, block, unit->m_channels[i], OUT(i), inNumSamples);
        }
        for (; i < numChannels; ++i)
            ReadBlock(world, nullptr, unit->m_channels[i], OUT(i), inNumSamples);
    }

    static bool FindBuses(IOUnit* unit) { return FindPresentBuses<true>(unit, unit->mNumOutputs); }

    template <int BlockSize, int Factor, int NumChannels> static void NextFast(IOUnit* unit, int inNumSamples) {
        const SynthWorld& world = WorldOf(unit);
        if (!HasPresentBuses(unit, world))
            return FindBusesFirst<In, NextFast<BlockSize, Factor, NumChannels>>(unit, inNumSamples);

        // Without the lock. What a reader gets while a parallel synth writes the bus is a matter of chance anyway.
        const float* frames = unit->m_bus + world.mBusFrame;
        const uint32 numChannels = NumChannels ? NumChannels : unit->mNumOutputs;
#pragma GCC unroll 2
        for (uint32 i = 0; i < numChannels; ++i, frames += world.mServer->mBufLength) {
            if constexpr (BlockSize < Factor) {
                if (world.mNumBusFrames)
                    unit->m_channels[i].held = *frames;
                Hold<1, BlockSize>(&unit->m_channels[i].held, OUT(i));
            } else {
                Hold<BlockSize / Factor, Factor>(frames, OUT(i));
            }
        }
    }

    template <int NumFrames, int Factor> static void Hold(const float* __restrict frames, float* __restrict out) {
#pragma GCC unroll 64
        for (int i = 0; i < NumFrames * Factor; ++i)
            out[i] = frames[i / Factor];
    }
};

template <typename Write> struct Output {
    static void Next(IOUnit* unit, int) {
        WriteBuses(unit, 1, [] { return Write(); });
    }

    static bool FindBuses(IOUnit* unit) { return FindPresentBuses<false>(unit, unit->mNumInputs - 1); }

    template <int BlockSize, int Factor, int NumChannels> static void NextFast(IOUnit* unit, int inNumSamples) {
        const SynthWorld& world = WorldOf(unit);
        if (BlockSize < Factor && !world.mNumBusFrames)
            return;
        if (!HasPresentBuses(unit, world))
            return FindBusesFirst<Output, NextFast<BlockSize, Factor, NumChannels>>(unit, inNumSamples);

        float* frames = unit->m_bus + world.mBusFrame;
        const uint32 numChannels = NumChannels ? NumChannels : unit->mNumInputs - 1;
#pragma GCC unroll 2
        for (uint32 i = 0; i < numChannels; ++i, frames += world.mServer->mBufLength) {
            ACQUIRE_BUS_AUDIO(unit->m_firstBus + i);
            Decimate<std::max(1, BlockSize / Factor), Factor>(IN(i + 1), frames);
            RELEASE_BUS_AUDIO(unit->m_firstBus + i);
        }
    }

    template <int NumFrames, int Factor> static void Decimate(const float* __restrict in, float* __restrict frames) {
#pragma GCC unroll 64
        for (int k = 0; k < NumFrames; ++k)
            Write()(frames[k], in[k * Factor]);
    }
};

template <typename Kind, int BlockSize = 1, int Factor = 1>
UnitCalcFunc FastestCalcFunc(const Unit* unit, int numChannels) {
    constexpr int kMaxBlockSize = 64, kMaxFactor = 8;
    if constexpr (BlockSize > kMaxBlockSize || Factor > kMaxFactor)
        return (UnitCalcFunc)&Kind::Next;
    else if (unit->mBufLength != BlockSize)
        return FastestCalcFunc<Kind, 2 * BlockSize, Factor>(unit, numChannels);
    else if (1 << WorldOf(unit).mFactorLog2 != Factor)
        return FastestCalcFunc<Kind, BlockSize, 2 * Factor>(unit, numChannels);
    else if (numChannels == 1)
        return (UnitCalcFunc)&Kind::template NextFast<BlockSize, Factor, 1>;
    else if (numChannels == 2)
        return (UnitCalcFunc)&Kind::template NextFast<BlockSize, Factor, 2>;
    else
        return (UnitCalcFunc)&Kind::template NextFast<BlockSize, Factor, 0>;
}

inline void In_Ctor(IOUnit* unit) {
    ClearUnitIfMemFailed(AllocateChannels(unit, unit->mNumOutputs));
    ForgetBus(unit);
    unit->mCalcFunc = FastestCalcFunc<In>(unit, unit->mNumOutputs);
    In::Next(unit, 1);
    ForgetBus(unit);
}

inline void Out_Ctor(IOUnit* unit) {
    ForgetBus(unit);
    unit->mCalcFunc = FastestCalcFunc<Output<Add>>(unit, unit->mNumInputs - 1);
}

inline void ReplaceOut_Ctor(IOUnit* unit) {
    ForgetBus(unit);
    unit->mCalcFunc = FastestCalcFunc<Output<Replace>>(unit, unit->mNumInputs - 1);
}

//////////////////////////////////////////////////////////////////////////////////////////////////
// InFeedback, XOut and OffsetOut

inline void ChooseSilence(const SynthWorld& world, Channel& channel) {
    channel.bus = -1;
    std::fill_n(channel.lastBlock, world.mServer->mBufLength, 0.f);
}

/// Decides what a channel gives for the rest of the server's block, as the ordinary InFeedback does.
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

inline void ReadChosenBlock(const Unit* unit, Channel& channel, float* out, int numSamples) {
    if (channel.bus >= 0)
        ReadBlock(WorldOf(unit), LockedBus<true>(unit, channel.bus).Block(), channel, out, numSamples);
    else
        ReadBlock(WorldOf(unit), channel.lastBlock, channel, out, numSamples);
}

inline void InFeedback_next(InFeedback* unit, int inNumSamples) {
    const int numChannels = unit->mNumOutputs;
    if (WorldOf(unit).mIsFirstSubBlock) {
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
        ReadChosenBlock(unit, unit->m_channels[i], OUT(i), inNumSamples);
}

inline void InFeedback_Ctor(InFeedback* unit) {
    ClearUnitIfMemFailed(AllocateFeedbackChannels(unit));
    ForgetBus(unit);
    SETCALC(InFeedback_next);
    InFeedback_next(unit, 1);
}

inline void XOut_next(XOut* unit, int) {
    const float start = unit->m_xfade, next = IN0(1);
    unit->m_xfade = next;
    if (start == next && start == 0.f)
        return;
    if (start == next && start == 1.f)
        return WriteBuses(unit, 2, [] { return Replace(); });

    // The ramp is summed sample by sample, so that it rounds as the ordinary unit's does.
    const float slope = CALCSLOPE(next, start);
    const SynthWorld& world = WorldOf(unit);
    const int stepsPerFrame = start == next || world.mNumBusFrames == 1 ? 0 : 1 << world.mFactorLog2;
    WriteBuses(unit, 2, [=] {
        return [=, xfade = start](float& frame, float sample) mutable {
            frame += xfade * (sample - frame);
            for (int step = 0; step < stepsPerFrame; ++step)
                xfade += slope;
        };
    });
}

inline void XOut_Ctor(XOut* unit) {
    unit->m_xfade = IN0(1);
    ForgetBus(unit);
    SETCALC(XOut_next);
}

/// Adds the frames that OffsetOut holds back to its buses.
inline void AddSavedFrames(OffsetOut* unit, int firstFrame) {
    const int numFrames = WorldOf(unit).mOffsetFrames;
    for (int i = 0; i < unit->m_numBuses; ++i) {
        const LockedBus<false> bus(unit, unit->m_firstBus + i);
        Accum(numFrames, bus.BlockToWrite() + firstFrame, unit->m_saved + i * numFrames);
    }
}

inline void OffsetOut_next(OffsetOut* unit, int) {
    const SynthWorld& world = WorldOf(unit);
    if (!world.mNumBusFrames)
        return;
    const int numChannels = unit->mNumInputs - 1;
    const int delay = world.mOffsetFrames, numPassed = world.mNumBusFrames - delay;
    FollowBusInput(unit, numChannels);
    AddSavedFrames(unit, world.mBusFrame);

    for (int i = 0; i < unit->m_numBuses; ++i) {
        const LockedBus<false> bus(unit, unit->m_firstBus + i);
        float* frames = bus.Block() + world.mBusFrame + delay;
        for (int k = 0; k < numPassed; ++k)
            frames[k] += IN(i + 1)[k << world.mFactorLog2];
    }
    for (int i = 0; i < numChannels; ++i) {
        for (int k = 0; k < delay; ++k)
            unit->m_saved[i * delay + k] = IN(i + 1)[(numPassed + k) << world.mFactorLog2];
    }
}

inline void OffsetOut_End(Unit* inUnit, int inBusFrame) {
    OffsetOut* unit = static_cast<OffsetOut*>(inUnit);
    AddSavedFrames(unit, inBusFrame);
    unit->m_saved = nullptr;
}

inline void OffsetOut_Ctor(OffsetOut* unit) {
    SynthWorld& world = WorldOf(unit);
    unit->m_saved = nullptr;
    if (world.mOffsetFrames == 0)
        return converted::Out_Ctor(unit);

    unit->m_saved = world.Allocate<float>((unit->mNumInputs - 1) * world.mOffsetFrames);
    ClearUnitIfMemFailed(unit->m_saved);
    ForgetBus(unit);
    unit->m_numBuses = 0;
    unit->m_endHandler = { OffsetOut_End, unit, nullptr };
    world.AddEndHandler(unit->m_endHandler);
    SETCALC(OffsetOut_next);
}

inline void OffsetOut_Dtor(OffsetOut* unit) {
    if (unit->m_saved)
        AddSavedFrames(unit, 0);
}

} // namespace converted
