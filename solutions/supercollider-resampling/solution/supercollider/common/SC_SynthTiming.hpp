/*
    SuperCollider real time audio synthesis system

    This program is free software; you can redistribute it and/or modify it under the terms of the
    GNU General Public License as published by the Free Software Foundation; either version 2 of the
    License, or (at your option) any later version. See the file COPYING.
*/

#pragma once

#include "SC_Graph.h"
#include "SC_World.h"

#include <cmath>

/// The block size and the sample rate that one synth runs at.
struct SynthTiming {
    int mBlockSize;
    int mFactor; ///< the synth's sample rate over the server's
};

/// What a synth definition asks for. With all fields zero, that is the server's own timing.
struct SynthDefTiming {
    static constexpr int kFromControl = -1;
    static constexpr int kMaxFactor = 1024;

    int32 mBlockSize;
    int32 mBlockSizeControl;
    float32 mFactor;
    int32 mFactorControl;

    bool IsServers() const { return mBlockSize == 0 && (mFactor == 0.f || mFactor == 1.f); }

    /// Reads the synth's controls. A value that is not valid gives way to the server's own.
    SynthTiming Resolve(const Graph& inGraph) const {
        const int serverBlockSize = inGraph.mNode.mWorld->mBufLength;
        // supernova also runs with block sizes that are not powers of two, which cannot be split evenly.
        if (!IsPowerOfTwoUpTo(serverBlockSize, serverBlockSize))
            return { serverBlockSize, 1 };

        const float blockSize = ValueOf(inGraph, mBlockSize, mBlockSizeControl);
        const float factor = ValueOf(inGraph, mFactor, mFactorControl);
        return { IsPowerOfTwoUpTo(blockSize, serverBlockSize) ? int(blockSize) : serverBlockSize,
                 IsPowerOfTwoUpTo(factor, kMaxFactor) ? int(factor) : 1 };
    }

private:
    static float ValueOf(const Graph& inGraph, float inValue, uint32 inControl) {
        if (inValue != kFromControl)
            return inValue;
        return inControl < inGraph.mNumControls ? *inGraph.mMapControls[inControl] : 0.f;
    }

    static bool IsPowerOfTwoUpTo(float inValue, int inMax) {
        int exponent;
        return inValue >= 1.f && inValue <= inMax && std::frexp(inValue, &exponent) == 0.5f;
    }
};
