/*
    SuperCollider real time audio synthesis system

    This program is free software; you can redistribute it and/or modify it under the terms of the
    GNU General Public License as published by the Free Software Foundation; either version 2 of the
    License, or (at your option) any later version. See the file COPYING.
*/

// The controls and control bus inputs of IOUGens.cpp, in synths with their own block size or sample rate.
//
// They read in the first sub-block and hold what they read, since a later unit of the same synth may write that bus.
// A control is read again when a timed command sets or maps it.

#pragma once

#include "IOUGens_ConvertedAudio.hpp"

namespace converted {

enum { kNotMapped, kMappedToControlBus, kMappedToAudioBus }; // the values of Graph::mControlRates

/// Calls `read(channel, value)` for each of the unit's controls that it should read now.
template <typename Read> inline void ReadFreshControls(Unit* unit, Read read) {
    const SynthWorld& world = WorldOf(unit);
    if (!world.HasFreshControls())
        return;
    for (uint32 i = 0; i < unit->mNumOutputs; ++i) {
        if (world.IsFresh(unit->mSpecialIndex + i))
            read(i, *unit->mParent->mMapControls[unit->mSpecialIndex + i]);
    }
}

inline void Control_next(Unit* unit, int) {
    ReadFreshControls(unit, [=](int i, float value) { OUT0(i) = value; });
}

inline void Control_Ctor(Unit* unit) {
    if (unit->mCalcRate != calc_ScalarRate)
        WorldOf(unit).RunOnlyForFreshControls(unit);
    SETCALC(Control_next);
    Control_next(unit, 1);
}

inline void AudioControl_next(AudioControl* unit, int inNumSamples) {
    const Graph* graph = unit->mParent;
    const int* mappings = graph->mControlRates + unit->mSpecialIndex;
    ReadFreshControls(unit, [=](int i, float value) {
        float* source = graph->mMapControls[unit->mSpecialIndex];
        if (i == 0 && std::exchange(unit->m_prevBus, source) != source)
            unit->m_busUsedInPrevCycle = false;
        if (mappings[i] == kMappedToAudioBus)
            ChooseBlock(unit, unit->m_channels[i], graph->mAudioBusOffsets[unit->mSpecialIndex + i]);
        else
            unit->m_channels[i].held = value;
    });

    for (uint32 i = 0; i < unit->mNumOutputs; ++i) {
        Channel& channel = unit->m_channels[i];
        float* out = OUT(i);
        if (mappings[i] == kMappedToAudioBus) {
            ReadChosenBlock(unit, channel, out, inNumSamples);
        } else if (mappings[i] == kMappedToControlBus) {
            float value = unit->prevVal[i];
            const float slope = CALCSLOPE(channel.held, value);
            for (int j = 0; j < inNumSamples; ++j, value += slope)
                out[j] = value;
            unit->prevVal[i] = value;
        } else {
            std::fill_n(out, inNumSamples, channel.held);
        }
    }
}

inline void AudioControl_Ctor(AudioControl* unit) {
    ClearUnitIfMemFailed(AllocateFeedbackChannels(unit));
    SETCALC(AudioControl_next);
    AudioControl_next(unit, 1);
}

inline void TrigControl_next(Unit* unit, int) {
    Graph* graph = unit->mParent;
    for (uint32 i = 0; i < unit->mNumOutputs; ++i) {
        const int control = unit->mSpecialIndex + i;
        if (graph->mControlRates[control] == kNotMapped || WorldOf(unit).IsFresh(control))
            OUT0(i) = *graph->mMapControls[control];
        graph->mControls[control] = 0.f;
    }
}

inline float Lag(float y1, float b1, float target) { return zapgremlins(target + b1 * (y1 - target)); }

inline void LagControl_next(LagControl* unit, int inNumSamples);

/// A lag that gave the same values twice goes on giving them, until a control changes.
inline void LagControl_next_settled(LagControl* unit, int inNumSamples) {
    if (WorldOf(unit).HasFreshControls())
        LagControl_next(unit, inNumSamples);
}

inline void LagControl_next(LagControl* unit, int) {
    ReadFreshControls(unit, [=](int i, float value) { unit->m_channels[i].held = value; });
    bool hasSettled = true;
    for (uint32 i = 0; i < unit->mNumOutputs; ++i) {
        const float value = Lag(unit->m_y1[i], unit->m_b1[i], unit->m_channels[i].held);
        hasSettled &= value == unit->m_y1[i];
        OUT0(i) = unit->m_y1[i] = value;
    }
    unit->mCalcFunc = (UnitCalcFunc)(hasSettled ? &LagControl_next_settled : &LagControl_next);
}

inline void LagControl_Ctor(LagControl* unit) {
    ClearUnitIfMemFailed(AllocateChannels(unit, unit->mNumOutputs));
    LagControl_next(unit, 1);
}

inline void LagIn_next(LagIn* unit, int inNumSamples) {
    const int numChannels = unit->mNumOutputs;
    if (WorldOf(unit).mIsFirstSubBlock) {
        In_next_k(unit, inNumSamples);
        for (int i = 0; i < numChannels; ++i)
            unit->m_channels[i].held = OUT0(i);
    }
    for (int i = 0; i < numChannels; ++i) {
        Channel& channel = unit->m_channels[i];
        OUT0(i) = channel.lagged = Lag(channel.lagged, unit->m_b1, channel.held);
    }
}

inline void LagIn_Ctor(LagIn* unit) {
    ClearUnitIfMemFailed(AllocateChannels(unit, unit->mNumOutputs));
    SETCALC(LagIn_next);
    In_next_k(unit, 1);
    for (uint32 i = 0; i < unit->mNumOutputs; ++i)
        unit->m_channels[i].lagged = OUT0(i);
}

inline void InTrig_next(IOUnit* unit, int inNumSamples) {
    SynthWorld& world = WorldOf(unit);
    if (world.mIsFirstSubBlock) {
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

} // namespace converted
