/*
    SuperCollider real time audio synthesis system

    This program is free software; you can redistribute it and/or modify it under the terms of the
    GNU General Public License as published by the Free Software Foundation; either version 2 of the
    License, or (at your option) any later version. See the file COPYING.
*/

#pragma once

#include "SC_SynthTiming.hpp"

#include <boost/endian/conversion.hpp>

#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

/** Reads version 3 of the synth definition file, for both servers.
 *
 * A definition is one of version 2, between its size and its timing. The servers' readers of version 2 trust what they
 * read, so each definition is checked here before they see it.
 */
class SynthDef3Reader {
public:
    /** Reads the part of a file that follows its version.
     *
     * Calls `load(begin, end, timing)` with the version 2 data of each sound definition, and `refuse(reason)` for each
     * other one, or if `load` throws.
     */
    template <typename Load, typename Refuse>
    static void ReadAll(const char* inBegin, const char* inEnd, Load load, Refuse refuse) {
        SynthDef3Reader file(inBegin, inEnd);
        try {
            const int numDefs = file.Read<uint16>();
            for (int i = 0; i < numDefs; ++i) {
                const size_t size = file.ReadCount();
                if (size < sizeof(int32))
                    throw std::runtime_error("a synth definition's size is too small");
                const char* begin = file.Take(size - sizeof(int32));
                try {
                    SynthDef3Reader definition(begin, file.mPosition);
                    definition.CheckVersion2();
                    load(begin, file.mPosition, definition.ReadTiming());
                } catch (const std::exception& error) {
                    refuse("definition " + std::to_string(i + 1) + ": " + error.what());
                }
            }
        } catch (const std::exception& error) {
            refuse(std::string(error.what()));
        }
    }

private:
    SynthDef3Reader(const char* inBegin, const char* inEnd): mPosition(inBegin), mEnd(inEnd) { }

    void CheckVersion2() {
        ReadName();
        mNumConstants = ReadCount();
        SkipFloats(mNumConstants);
        mNumControls = ReadCount();
        SkipFloats(mNumControls);

        for (size_t numNames = ReadCount(); numNames; --numNames) {
            ReadName();
            Require(Read<uint32>() < mNumControls, "a name refers to a control that does not exist");
        }
        for (size_t numUnits = ReadCount(); numUnits; --numUnits)
            CheckUnit();

        const int numVariants = Read<int16>();
        Require(numVariants >= 0, "a count is negative");
        for (int i = 0; i < numVariants; ++i) {
            ReadName();
            SkipFloats(mNumControls);
        }
    }

    void CheckUnit() {
        const std::string_view name = ReadName();
        const int rate = Read<uint8>();
        Require(rate <= calc_DemandRate, "a unit has an unknown rate");
        const size_t numInputs = ReadCount();
        const size_t numOutputs = ReadCount();
        const int specialIndex = Read<int16>();
        if (name == "Control" || name == "AudioControl" || name == "LagControl" || name == "TrigControl")
            Require(specialIndex >= 0 && specialIndex + numOutputs <= mNumControls,
                    "a unit refers to a control that does not exist");

        for (size_t i = 0; i < numInputs; ++i) {
            const int32 source = Read<int32>();
            const uint32 index = Read<uint32>();
            if (source == -1)
                Require(index < mNumConstants, "an input refers to a constant that does not exist");
            else
                Require(uint32(source) < mNumOutputs.size() && index < mNumOutputs[source],
                        "an input refers to no output of an earlier unit");
        }
        // The servers give out wire buffers by the output's rate, and use them by the unit's.
        for (size_t i = 0; i < numOutputs; ++i)
            Require(Read<uint8>() == calc_FullRate || rate != calc_FullRate, "an audio rate unit has a slower output");
        mNumOutputs.push_back(numOutputs);
    }

    SynthDefTiming ReadTiming() {
        SynthDefTiming timing;
        timing.mBlockSize = Read<int32>();
        timing.mBlockSizeControl = Read<int32>();
        const uint32 factorBits = Read<uint32>();
        std::memcpy(&timing.mFactor, &factorBits, sizeof(factorBits));
        timing.mFactorControl = Read<int32>();
        return timing;
    }

    size_t ReadCount() {
        const int32 count = Read<int32>();
        Require(count >= 0, "a count is negative");
        return count;
    }

    std::string_view ReadName() {
        const size_t size = Read<uint8>();
        return { Take(size), size };
    }

    template <typename Integer> Integer Read() {
        Integer value;
        std::memcpy(&value, Take(sizeof(value)), sizeof(value));
        return boost::endian::big_to_native(value);
    }

    void SkipFloats(uint64 inCount) { Take(inCount * sizeof(float32)); }

    const char* Take(uint64 inSize) {
        Require(inSize <= uint64(mEnd - mPosition), "the data ends too soon");
        mPosition += inSize;
        return mPosition - inSize;
    }

    static void Require(bool inCondition, const char* inReason) {
        if (!inCondition)
            throw std::runtime_error(inReason);
    }

    const char* mPosition;
    const char* mEnd;
    size_t mNumConstants = 0;
    size_t mNumControls = 0;
    std::vector<size_t> mNumOutputs; ///< of each unit so far
};
