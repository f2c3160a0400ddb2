/*
    SuperCollider real time audio synthesis system

    This program is free software; you can redistribute it and/or modify it under the terms of the
    GNU General Public License as published by the Free Software Foundation; either version 2 of the
    License, or (at your option) any later version. See the file COPYING.
*/

#pragma once

#include "SC_Graph.h"
#include "SC_InterfaceTable.h"
#include "SC_SynthTiming.hpp"
#include "SC_Unit.h"
#include "SC_World.h"
#include "clz.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <new>
#include <utility>

/// Lets a unit write what it still holds when its synth ends in the middle of the server's block.
struct EndHandler {
    void (*mFunc)(Unit* inUnit, int inBusFrame);
    Unit* mUnit;
    EndHandler* mNext;
};

/** The World that the units of a converted synth see: one with its own block size or sample rate.
 *
 * It is a copy of the server's World, but for the block size, the rates and the block counter. So a unit generator
 * needs to know of it only if it touches a bus, and the plug-in interface stays as it is.
 *
 * A position counts the synth's own samples from the start of the server's block. A frame is a sample of a bus.
 */
class SynthWorld : public World {
public:
    World* mServer;
    int mFactorLog2;
    int mOffsetFrames; ///< from the start of the sub-block in which the synth started to its bundle's time

    // The current sub-block. A frame belongs to the sub-block in which it begins, so with a block size under the
    // factor, most sub-blocks have none.
    bool mIsFirstSubBlock; ///< of those that the synth computes in this block
    int mBusFrame;
    int mNumBusFrames;

    /// Whether a unit should read this control now, or hold what it has read.
    bool IsFresh(int inControl) const { return mIsFirstSubBlock || mHasControlChanged[inControl]; }

    bool HasFreshControls() const { return mIsFirstSubBlock || mHasAnyControlChanged; }

    /// For a constructor: the unit's outputs change only if a control is fresh.
    void RunOnlyForFreshControls(Unit* inUnit) { mControlUnits.Add(inUnit); }

    void AddEndHandler(EndHandler& inHandler) {
        EndHandler** last = &mEndHandlers;
        while (*last)
            last = &(*last)->mNext;
        inHandler.mNext = nullptr;
        *last = &inHandler;
    }

    /// Zeroed real-time memory that lasts as long as the synth, or nullptr.
    template <typename T> T* Allocate(size_t inCount) {
        void* memory = ft->fRTAlloc(mServer, sizeof(Allocation) + inCount * sizeof(T));
        if (!memory)
            return nullptr;
        mAllocations = new (memory) Allocation { mAllocations };
        return static_cast<T*>(std::memset(static_cast<void*>(mAllocations + 1), 0, inCount * sizeof(T)));
    }

    /// Call this after the constructors. Units that have gone back to the server's World run only in first sub-blocks.
    void SelectRepeatedUnits(Unit* const* inCalcUnits, uint32 inNumCalcUnits) {
        Unit** controlUnit = mControlUnits.mBegin;
        for (uint32 i = 0; i < inNumCalcUnits; ++i) {
            if (controlUnit != mControlUnits.mEnd && *controlUnit == inCalcUnits[i])
                ++controlUnit;
            else if (inCalcUnits[i]->mWorld == this)
                mRepeatedUnits.Add(inCalcUnits[i]);
        }
        ChooseRepeat(std::index_sequence<>());
    }

private:
    friend class SynthConversion;
    friend class SynthWorldPool;

    struct Allocation {
        Allocation* mNext;
    };

    struct UnitList {
        Unit** mBegin;
        Unit** mEnd;

        void Add(Unit* inUnit) { *mEnd++ = inUnit; }
    };

    static void Calc(Unit* inUnit) { inUnit->mCalcFunc(inUnit, inUnit->mBufLength); }

    int EndPosition() const { return mServer->mBufLength << mFactorLog2; }

    /// The position of the sub-block that holds this frame.
    int SubBlockOf(int inFrame) const {
        // supernova gives a bundle at the very end of a block the frame after its last.
        return (std::min(inFrame, mServer->mBufLength - 1) << mFactorLog2) & -mBufLength;
    }

    void BeginBlock() {
        mNumUnits = mServer->mNumUnits;
        mNumGraphs = mServer->mNumGraphs;
        mNumGroups = mServer->mNumGroups;
        mIsFirstSubBlock = true;
    }

    void MoveTo(int inPosition) {
        // Counting on through a pause tells units such as LocalIn that their data is stale.
        mBufCounter = mCounterOrigin + uint32(mServer->mBufCounter) * mNumSubBlocks + (inPosition >> mBlockSizeLog2);
        mBusFrame = inPosition >> mFactorLog2;
        mNumBusFrames = mBusFrame << mFactorLog2 == inPosition ? mBusFramesPerSubBlock : 0;
    }

    void NoteControlChange(int inControl) { mHasControlChanged[inControl] = mHasAnyControlChanged = true; }

    /// Computes the sub-block at `inPosition`, and those after it that lie before mLimit. Returns where it stopped.
    template <typename RunAllUnits> int Run(int inPosition, RunAllUnits runAllUnits) {
        if (mIsFirstSubBlock) {
            runAllUnits();
        } else {
            std::for_each(mControlUnits.mBegin, mControlUnits.mEnd, Calc);
            std::for_each(mRepeatedUnits.mBegin, mRepeatedUnits.mEnd, Calc);
        }
        if (mHasAnyControlChanged)
            std::fill_n(mHasControlChanged, mNumControls, false);
        mIsFirstSubBlock = mHasAnyControlChanged = false;
        return (this->*mRepeat)(inPosition);
    }

    /// The inner loop. At small block sizes it costs as much as several units, so it is unrolled for their number.
    template <bool EachHasFrames, size_t... LastUnits> int Repeat(int inPosition) {
        Unit** const begin = mRepeatedUnits.mBegin;
        [[maybe_unused]] Unit** const last = mRepeatedUnits.mEnd - sizeof...(LastUnits);
        while ((inPosition += mBufLength) < mLimit) {
            mBufCounter = uint32(mBufCounter) + 1;
            if (EachHasFrames) {
                mBusFrame += mNumBusFrames;
            } else {
                mBusFrame = inPosition >> mFactorLog2;
                mNumBusFrames = mBusFrame << mFactorLog2 == inPosition;
            }
            if (sizeof...(LastUnits) == kMaxUnrolled)
                std::for_each(begin, last, Calc);
            (Calc(last[LastUnits]), ...);
        }
        return inPosition;
    }

    template <size_t... LastUnits> void ChooseRepeat(std::index_sequence<LastUnits...>) {
        constexpr size_t numUnrolled = sizeof...(LastUnits);
        if constexpr (numUnrolled < kMaxUnrolled) {
            if (numUnrolled < size_t(mRepeatedUnits.mEnd - mRepeatedUnits.mBegin))
                return ChooseRepeat(std::make_index_sequence<numUnrolled + 1>());
        }
        mRepeat = mBufLength >> mFactorLog2 ? &SynthWorld::Repeat<true, LastUnits...>
                                            : &SynthWorld::Repeat<false, LastUnits...>;
    }

    void End(int inPosition) {
        if (inPosition == EndPosition())
            return;
        for (; mEndHandlers; mEndHandlers = mEndHandlers->mNext)
            mEndHandlers->mFunc(mEndHandlers->mUnit, inPosition >> mFactorLog2);
    }

    static constexpr size_t kMaxUnrolled = 16;

    int (SynthWorld::*mRepeat)(int inPosition);
    int mLimit;
    int mBlockSizeLog2;
    int mBusFramesPerSubBlock;
    uint32 mNumSubBlocks;
    uint32 mCounterOrigin;
    uint32 mNumControls;
    bool* mHasControlChanged;
    bool mHasAnyControlChanged;
    UnitList mControlUnits;
    UnitList mRepeatedUnits;
    EndHandler* mEndHandlers;
    Allocation* mAllocations;
    SynthWorld* mNextUnused;
};

/** Hands out SynthWorlds. It is not thread-safe.
 *
 * A plug-in may use its World after its synth has ended, as DiskOut does on the disk thread. So a SynthWorld never goes
 * back to the allocator, and its pointers to the server's memory, buffers and locks never change.
 */
class SynthWorldPool {
public:
    /// What scsynth and supernova do in their own ways.
    struct Server {
        InterfaceTable* mInterface;
        void (*mSetSampleRate)(World* inWorld, double inSampleRate);
        uint32 mFirstBufCounter; ///< mBufCounter in the first block after booting
    };

    /// Moves units that are not constructed yet into a World of their own. Returns nullptr if memory has run out.
    SynthWorld* Convert(const Server& inServer, SynthTiming inTiming, Graph& inGraph, Unit* const* inUnits,
                        uint32 inNumUnits) {
        World* server = inGraph.mNode.mWorld;
        SynthWorld* world = Acquire(server, inServer.mInterface, inNumUnits, inGraph.mNumControls);
        if (!world) {
            inServer.mInterface->fPrint("Synth %d runs at the server's block size and sample rate: alloc failed, "
                                        "increase server's RT memory (e.g. via ServerOptions)\n",
                                        inGraph.mNode.mID);
            return nullptr;
        }

        world->mBufLength = inTiming.mBlockSize;
        inServer.mSetSampleRate(world, server->mSampleRate * inTiming.mFactor);
        world->mBlockSizeLog2 = LOG2CEIL(inTiming.mBlockSize);
        world->mFactorLog2 = LOG2CEIL(inTiming.mFactor);
        world->mBusFramesPerSubBlock = std::max(1, inTiming.mBlockSize / inTiming.mFactor);
        world->mNumSubBlocks = world->EndPosition() / inTiming.mBlockSize;
        // This is as the second block after booting. In the first, LocalIn takes its fresh memory for a signal.
        world->mCounterOrigin = inServer.mFirstBufCounter + (1 - uint32(server->mBufCounter)) * world->mNumSubBlocks;

        // To a unit, both offsets are in its own samples, and within its own block.
        const int start = world->SubBlockOf(inGraph.mSampleOffset);
        world->mOffsetFrames = inGraph.mSampleOffset - (start >> world->mFactorLog2);
        inGraph.mSampleOffset = std::min(world->mOffsetFrames * inTiming.mFactor, inTiming.mBlockSize - 1);
        inGraph.mSubsampleOffset *= inTiming.mFactor;

        for (uint32 i = 0; i < inNumUnits; ++i) {
            Unit* unit = inUnits[i];
            unit->mWorld = world;
            unit->mRate = unit->mCalcRate == calc_FullRate ? &world->mFullRate : &world->mBufRate;
            unit->mBufLength = unit->mRate->mBufLength;
        }
        return world;
    }

    /// Call this after the destructors.
    void Release(SynthWorld* inWorld) {
        while (SynthWorld::Allocation* allocation = inWorld->mAllocations) {
            inWorld->mAllocations = allocation->mNext;
            inWorld->ft->fRTFree(inWorld->mServer, allocation);
        }
        inWorld->mNextUnused = mUnused;
        mUnused = inWorld;
    }

private:
    /// They are made in batches, so that they do not split up the real-time memory.
    static constexpr int kBatchSize = 32;

    SynthWorld* Acquire(World* inServer, InterfaceTable* inInterface, uint32 inNumUnits, uint32 inNumControls) {
        if (!mUnused)
            MakeBatch(inServer, inInterface);
        SynthWorld* world = mUnused;
        if (!world)
            return nullptr;
        mUnused = world->mNextUnused;

        Unit** units = world->Allocate<Unit*>(2 * inNumUnits);
        world->mHasControlChanged = world->Allocate<bool>(inNumControls);
        if (!units || !world->mHasControlChanged) {
            Release(world);
            return nullptr;
        }
        world->mRepeatedUnits = { units, units };
        world->mControlUnits = { units + inNumUnits, units + inNumUnits };
        world->mNumControls = inNumControls;
        world->mEndHandlers = nullptr;
        return world;
    }

    void MakeBatch(World* inServer, InterfaceTable* inInterface) {
        auto* batch = static_cast<SynthWorld*>(inInterface->fRTAlloc(inServer, kBatchSize * sizeof(SynthWorld)));
        for (int i = 0; batch && i < kBatchSize; ++i) {
            SynthWorld* world = new (batch + i) SynthWorld();
            static_cast<World&>(*world) = *inServer;
            world->ft = inInterface;
            world->mServer = inServer;
            world->mSampleOffset = 0;
            world->mSubsampleOffset = 0.f;
            Release(world);
        }
    }

    SynthWorld* mUnused = nullptr;
};
