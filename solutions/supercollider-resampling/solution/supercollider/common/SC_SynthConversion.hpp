/*
    SuperCollider real time audio synthesis system

    This program is free software; you can redistribute it and/or modify it under the terms of the
    GNU General Public License as published by the Free Software Foundation; either version 2 of the
    License, or (at your option) any later version. See the file COPYING.
*/

#pragma once

#include "SC_SynthWorld.hpp"

#include <utility>

/** Runs one synth in sub-blocks if its definition asks for that, and places timed commands between them.
 *
 * A server performs all of a block's commands before it computes any synth. So the commands for a converted synth are
 * kept here, and performed when the synth reaches their sub-block. Controls change at once, so that /s_get and later
 * commands find them as usual: the changes are taken back before the synth's turn, and made again one by one.
 *
 * To its server, a synth is running if it computes any part of the block. It is paused or freed at the block's end.
 */
class SynthConversion {
public:
    /// What scsynth and supernova do in their own ways.
    struct Server {
        SynthWorld* (*mConvert)(Graph* inGraph, SynthTiming inTiming);
        void (*mConstructUnits)(Graph* inGraph);
        void (*mRunUnitCommand)(Graph* inGraph, int inSize, const char* inData);
        bool (*mIsRunning)(Graph* inGraph); ///< whether it will get its turn in this block
        void (*mPause)(Graph* inGraph);
        void (*mFree)(Graph* inGraph);
        bool mHeedsConstructors; ///< whether a done action in a constructor has any effect
    };

    /// Call this before any control is set.
    void Init(const Server& inServer, const SynthDefTiming& inAsked, Graph* inGraph) {
        mWorld = nullptr;
        mCommands = nullptr;
        mIsUndecided = !inAsked.IsServers();
        mIsComputing = mIsConstructed = mHasHiddenID = false;
        mState = State::kRunning;
        mServer = &inServer;
        mAsked = inAsked;
        mGraph = inGraph;
        mBlock = ServerWorld().mBufCounter;
        mFirstFrame = ServerWorld().mSampleOffset;
    }

    /// Call this after the units' destructors.
    void Release(SynthWorldPool& inPool) {
        while (mCommands)
            mCommands = Discard(mCommands);
        if (mWorld)
            inPool.Release(std::exchange(mWorld, nullptr));
    }

    /// The first call reads the controls that give the block size and the factor.
    bool IsConverted() {
        if (std::exchange(mIsUndecided, false)) {
            const SynthTiming timing = mAsked.Resolve(*mGraph);
            if (timing.mBlockSize != ServerWorld().mBufLength || timing.mFactor != 1)
                mWorld = mServer->mConvert(mGraph, timing);
        }
        return mWorld;
    }

    /// nullptr unless it is known to be converted.
    SynthWorld* GetWorld() const { return mWorld; }

    bool IsConstructed() const { return mIsConstructed; }

    /// Whether DeferFree() has taken it, so that clients know it as ended.
    bool HasHiddenID() const { return mHasHiddenID; }

    // Commands. If a Defer function returns false, the server performs the command itself.

    /// Call this before a command sets or maps a control.
    void BeforeControlChange(uint32 inControl, bool inSetsValue) {
        if (Command* command = Defer(inSetsValue ? Command::kSet : Command::kMap)) {
            command->mControl = inControl;
            command->mOther = { mGraph->mControls[inControl], mGraph->mMapControls[inControl],
                                mGraph->mControlRates[inControl], mGraph->mAudioBusOffsets[inControl] };
        }
    }

    bool DeferRun(bool inRun) {
        if (Defer(inRun ? Command::kResume : Command::kPause))
            return true;
        if (inRun && mWorld)
            mFirstFrame = std::max(mFirstFrame, ServerWorld().mSampleOffset);
        return false;
    }

    /// Performs the commands of a turn that the synth has missed, so that they do not undo what follows.
    void CatchUp() {
        if (mWorld)
            NoticeBlock();
    }

    /// If this returns true, the server tells its clients that the synth has ended, and gives it a hidden ID.
    bool DeferFree() {
        if (mHasHiddenID || !Defer(Command::kFree))
            return false;
        mOtherID = mGraph->mNode.mID;
        return mHasHiddenID = true;
    }

    bool DeferUnitCommand(int inSize, const char* inData) {
        Command* command = Defer(Command::kUnitCommand, inSize);
        if (command)
            std::memcpy(command->Data(), inData, inSize);
        return command;
    }

    // What the synth does to itself. Call these from the thread that computes it; at other times they do nothing.

    /// Returns whether the pause is taken care of. A synth with a hidden ID must get its turn, to end in it.
    bool PauseItself() {
        if (mIsComputing && mState == State::kRunning)
            Stop(State::kPaused);
        return mIsComputing || mHasHiddenID;
    }

    /// The server goes on to free it as usual.
    void EndItself() {
        if (mIsComputing)
            Stop(State::kEnded);
    }

    /// Computes a converted synth's share of the server's block. `runAllUnits` computes its first sub-block.
    template <typename RunAllUnits> void RunBlock(RunAllUnits runAllUnits) {
        if (!NoticeBlock())
            return;
        if (mState == State::kFreed)
            return mServer->mFree(mGraph);
        SynthWorld& world = *mWorld;
        world.BeginBlock();
        mState = State::kRunning;
        SetComputing(true);

        Command* next = TakeBackCommands();
        for (int position = world.SubBlockOf(mFirstFrame); position < world.EndPosition();) {
            world.MoveTo(position);
            for (; next && world.SubBlockOf(next->mFrame) <= position; next = Discard(next))
                Perform(*next);
            const int end = next ? world.SubBlockOf(next->mFrame) : world.EndPosition();

            const bool isDue = mState == State::kRunning;
            if (!mIsConstructed)
                Construct();
            if (isDue) {
                world.mLimit = mState == State::kRunning ? end : 0;
                position = world.Run(position, runAllUnits);
            }
            if (mState == State::kEnded || mState == State::kFreed)
                world.End(position);
            position = end;
        }

        SetComputing(false);
        if (mState == State::kPaused)
            mServer->mPause(mGraph);
        else if (mState == State::kFreed)
            mServer->mFree(mGraph);
    }

    /// For a server that constructs the units of a synth that starts paused.
    void ConstructWhilePaused() {
        NoticeBlock();
        mWorld->BeginBlock();
        mWorld->MoveTo(mWorld->SubBlockOf(mFirstFrame));
        Construct();
    }

private:
    enum class State {
        kRunning,
        kPaused,
        kEnded, ///< by itself
        kFreed ///< by a command
    };

    struct ControlState {
        float mValue;
        float* mSource;
        int mRate;
        int32 mAudioBus;
    };

    struct Command {
        enum Kind { kSet, kMap, kPause, kResume, kFree, kUnitCommand };

        Command* mNext;
        Kind mKind;
        int mFrame;
        int mDataSize;
        uint32 mControl;
        ControlState mOther; ///< the state that the control does not have at present: before the command, or after it

        char* Data() { return reinterpret_cast<char*>(this + 1); }
        bool ChangesControl() const { return mKind == kSet || mKind == kMap; }
    };

    World& ServerWorld() const { return *mGraph->mNode.mWorld; }

    Command* Defer(Command::Kind inKind, int inDataSize = 0) {
        const int frame = ServerWorld().mSampleOffset;
        // The timing is settled before the first command that comes after the start.
        if (mIsUndecided && (mBlock != ServerWorld().mBufCounter || frame > mFirstFrame))
            IsConverted();
        if (!mWorld)
            return nullptr;
        NoticeBlock();
        // Once one command is kept, the others must follow it.
        if (!mCommands && (frame <= mFirstFrame || mState == State::kFreed || !mServer->mIsRunning(mGraph)))
            return nullptr;

        void* memory = mWorld->ft->fRTAlloc(&ServerWorld(), sizeof(Command) + inDataSize);
        if (!memory) {
            PerformAllNow();
            return nullptr;
        }
        return mCommands = new (memory) Command { mCommands, inKind, frame, inDataSize, 0, {} };
    }

    Command* Discard(Command* inCommand) {
        Command* next = inCommand->mNext;
        mWorld->ft->fRTFree(&ServerWorld(), inCommand);
        return next;
    }

    /// Commands are left over if the synth missed its turn. Returns false if they pause it.
    bool NoticeBlock() {
        if (std::exchange(mBlock, ServerWorld().mBufCounter) == ServerWorld().mBufCounter)
            return true;
        mFirstFrame = 0;
        return !mCommands || PerformAllNow();
    }

    /// A synth that they free still waits for its turn: the server may be going through its group.
    bool PerformAllNow() {
        mState = State::kRunning;
        for (Command* next = TakeBackCommands(); next; next = Discard(next))
            Perform(*next);
        if (mState == State::kPaused)
            mServer->mPause(mGraph);
        return mState != State::kPaused;
    }

    /// Gives the controls their state from before the commands, and returns these with the earliest first.
    Command* TakeBackCommands() {
        Command* earliest = nullptr;
        while (Command* command = mCommands) {
            mCommands = std::exchange(command->mNext, earliest);
            earliest = command;
            if (command->ChangesControl())
                SwapControl(*command);
        }
        return earliest;
    }

    void SwapControl(Command& inCommand) {
        const uint32 control = inCommand.mControl;
        // Mapping leaves the value alone, which a trigger control may have reset since the command came.
        if (inCommand.mKind == Command::kSet)
            std::swap(inCommand.mOther.mValue, mGraph->mControls[control]);
        std::swap(inCommand.mOther.mSource, mGraph->mMapControls[control]);
        std::swap(inCommand.mOther.mRate, mGraph->mControlRates[control]);
        std::swap(inCommand.mOther.mAudioBus, mGraph->mAudioBusOffsets[control]);
    }

    void Perform(Command& inCommand) {
        if (mState == State::kEnded || mState == State::kFreed)
            return;
        switch (inCommand.mKind) {
        case Command::kSet:
        case Command::kMap:
            SwapControl(inCommand);
            mWorld->NoteControlChange(inCommand.mControl);
            break;
        case Command::kPause:
            mState = State::kPaused;
            break;
        case Command::kResume:
            mState = State::kRunning;
            break;
        case Command::kFree:
            mState = State::kFreed;
            break;
        case Command::kUnitCommand:
            mServer->mRunUnitCommand(mGraph, inCommand.mDataSize, inCommand.Data());
            break;
        }
    }

    void Construct() {
        const State before = mState;
        mIsConstructed = true;
        mServer->mConstructUnits(mGraph);
        if (!mServer->mHeedsConstructors)
            mState = before;
    }

    void Stop(State inState) {
        mState = inState;
        mWorld->mLimit = 0;
    }

    /// To its own units, a synth keeps the ID that it had.
    void SetComputing(bool inIsComputing) {
        mIsComputing = inIsComputing;
        if (mHasHiddenID)
            std::swap(mGraph->mNode.mID, mOtherID);
    }

    SynthWorld* mWorld;
    Command* mCommands; ///< the latest first
    bool mIsUndecided;
    bool mIsComputing;
    bool mIsConstructed;
    bool mHasHiddenID;
    int32 mOtherID; ///< the old ID or the hidden one, whichever the node does not have at present
    State mState;
    const Server* mServer;
    SynthDefTiming mAsked;
    Graph* mGraph;
    int mBlock; ///< the server's counter in the block that mFirstFrame and mCommands are for
    int mFirstFrame; ///< where the synth starts or resumes
};
