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

#include <cstddef>
#include <cstring>
#include <new>

/// Lets a unit finish the server's block when its synth stops in the middle of it.
struct StopHandler {
    void (*mFunc)(Unit* inUnit, int inFirstBusFrame);
    Unit* mUnit;
    StopHandler* mNext;
};

/** The World that the units of a converted synth see: one with its own block size or sample rate.
 *
 * It is a copy of the server's World, but for the block size, the rates and the block counter. So a unit generator
 * needs to know of it only if it touches a bus, and the plug-in interface stays as it is.
 *
 * For each of its blocks, the server calls BeginBlock(), runs the units once as it does for any synth, and calls
 * FinishBlock() for the other sub-blocks.
 */
class SynthWorld : public World {
public:
    World* mServer;
    int mFactorLog2;
    int mStartFrame; ///< where in the server's block the synth was started

    // The place of the current sub-block in the server's block. A bus frame belongs to the sub-block in which it
    // begins, so with a block size under the factor, most sub-blocks have none.
    int mPosition; ///< in the synth's own samples
    int mBusFrame;
    int mNumBusFrames;

    bool IsFirstSubBlock() const { return mPosition == 0; }

    void BeginBlock() {
        // Counting on through a pause tells units such as LocalIn that their data is stale.
        mBufCounter = mFirstBufCounter + (uint32(mServer->mBufCounter) - mFirstServerCounter) * mNumSubBlocks;
        mNumUnits = mServer->mNumUnits;
        mNumGraphs = mServer->mNumGraphs;
        mNumGroups = mServer->mNumGroups;
        mEndPosition = mServer->mBufLength << mFactorLog2;
        mPosition = 0;
        mBusFrame = 0;
        mNumBusFrames = mBusFramesPerSubBlock;
    }

    void FinishBlock() {
        const int blockSize = mBufLength, factorMask = (1 << mFactorLog2) - 1;
        Unit** const begin = mRepeatedUnits;
        Unit** const end = begin + mNumRepeatedUnits;
        int position = blockSize;
        for (; position < mEndPosition; position += blockSize) {
            mBufCounter = uint32(mBufCounter) + 1;
            mPosition = position;
            mBusFrame = position >> mFactorLog2;
            mNumBusFrames = position & factorMask ? 0 : mBusFramesPerSubBlock;
            for (Unit** unit = begin; unit != end; ++unit)
                (*unit)->mCalcFunc(*unit, (*unit)->mBufLength);
        }

        const int firstMissedFrame = (position + factorMask) >> mFactorLog2;
        if (firstMissedFrame < mServer->mBufLength) {
            for (StopHandler* handler = mStopHandlers; handler; handler = handler->mNext)
                handler->mFunc(handler->mUnit, firstMissedFrame);
        }
    }

    /// Makes the current sub-block the last one of this block.
    void Stop() { mEndPosition = 0; }

    void AddStopHandler(StopHandler& inHandler) {
        StopHandler** last = &mStopHandlers;
        while (*last)
            last = &(*last)->mNext;
        inHandler.mNext = nullptr;
        *last = &inHandler;
    }

    /// Call this after the constructors. Units that have gone back to the server's World run only once in a block.
    void SelectRepeatedUnits(Unit* const* inCalcUnits, uint32 inNumCalcUnits) {
        for (uint32 i = 0; i < inNumCalcUnits; ++i) {
            if (inCalcUnits[i]->mWorld == this)
                mRepeatedUnits[mNumRepeatedUnits++] = inCalcUnits[i];
        }
    }

    /// Zeroed real-time memory that lasts as long as the synth, or nullptr.
    template <typename T> T* Allocate(size_t inCount) {
        void* memory = ft->fRTAlloc(mServer, sizeof(Allocation) + inCount * sizeof(T));
        if (!memory)
            return nullptr;
        mAllocations = new (memory) Allocation { mAllocations };
        return static_cast<T*>(std::memset(static_cast<void*>(mAllocations + 1), 0, inCount * sizeof(T)));
    }

private:
    friend class SynthWorldPool;

    struct Allocation {
        Allocation* mNext;
    };

    int mEndPosition;
    int mBusFramesPerSubBlock;
    uint32 mNumSubBlocks;
    uint32 mFirstBufCounter;
    uint32 mFirstServerCounter;
    Unit** mRepeatedUnits;
    uint32 mNumRepeatedUnits;
    StopHandler* mStopHandlers;
    Allocation* mAllocations;
    SynthWorld* mNextUnused;
};

/** Hands out SynthWorlds. It is not thread-safe.
 *
 * A plug-in may use its World after its synth has ended, as DiskOut does on the disk thread. So a SynthWorld never goes
 * back to the allocator, and the fields that it shares with the server are written only once.
 */
class SynthWorldPool {
public:
    /// What scsynth and supernova do in their own ways.
    struct Server {
        InterfaceTable* mInterface;
        void (*mSetSampleRate)(World* inWorld, double inSampleRate);
        uint32 mFirstBufCounter; ///< mBufCounter in the first block after booting
    };

    /// Moves units that are not constructed yet into a World of their own. Returns nullptr if they stay the server's.
    SynthWorld* Convert(const Server& inServer, const SynthDefTiming& inAsked, Graph& inGraph, Unit* const* inUnits,
                        uint32 inNumUnits) {
        World* server = inGraph.mNode.mWorld;
        const SynthTiming timing = inAsked.Resolve(inGraph);
        if (timing.mBlockSize == server->mBufLength && timing.mFactor == 1)
            return nullptr;

        SynthWorld* world = Acquire(server, inServer.mInterface, inNumUnits);
        if (!world) {
            inServer.mInterface->fPrint("Synth %d runs at the server's block size and sample rate: alloc failed, "
                                        "increase server's RT memory (e.g. via ServerOptions)\n",
                                        inGraph.mNode.mID);
            return nullptr;
        }

        world->mBufLength = timing.mBlockSize;
        inServer.mSetSampleRate(world, server->mSampleRate * timing.mFactor);
        world->mFactorLog2 = LOG2CEIL(timing.mFactor);
        world->mBusFramesPerSubBlock = (timing.mBlockSize + timing.mFactor - 1) / timing.mFactor;
        world->mNumSubBlocks = server->mBufLength * timing.mFactor / timing.mBlockSize;
        // As in the second block after booting. In the first, LocalIn takes its fresh memory for a signal.
        world->mFirstBufCounter = inServer.mFirstBufCounter + world->mNumSubBlocks;
        world->mFirstServerCounter = server->mBufCounter;

        // To a unit, the sample offset is a place in its own block, and the rest is in its own samples.
        world->mStartFrame = inGraph.mSampleOffset;
        inGraph.mSampleOffset = 0;
        inGraph.mSubsampleOffset *= timing.mFactor;

        for (uint32 i = 0; i < inNumUnits; ++i) {
            Unit* unit = inUnits[i];
            unit->mWorld = world;
            unit->mRate = unit->mCalcRate == calc_FullRate ? &world->mFullRate : &world->mBufRate;
            unit->mBufLength = unit->mRate->mBufLength;
        }
        world->BeginBlock();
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
    SynthWorld* Acquire(World* inServer, InterfaceTable* inInterface, uint32 inNumUnits) {
        SynthWorld* world = mUnused;
        if (world) {
            mUnused = world->mNextUnused;
        } else {
            void* memory = inInterface->fRTAlloc(inServer, sizeof(SynthWorld));
            if (!memory)
                return nullptr;
            world = new (memory) SynthWorld();
            static_cast<World&>(*world) = *inServer;
            world->ft = inInterface;
            world->mServer = inServer;
        }

        world->mStopHandlers = nullptr;
        world->mNumRepeatedUnits = 0;
        world->mRepeatedUnits = world->Allocate<Unit*>(inNumUnits);
        if (!world->mRepeatedUnits) {
            Release(world);
            return nullptr;
        }
        return world;
    }

    SynthWorld* mUnused = nullptr;
};
