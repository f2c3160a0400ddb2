// Somebody else's plug-in: it is compiled against the unpatched headers.

#include "SC_PlugIn.h"

#include <cstdlib>
#include <cstring>
#include <iterator>

static InterfaceTable* ft;

namespace {

World* gKeptWorld;

// Gives all that it can find out about its block size and rates, and the value of its last command.
struct ProbeTiming : Unit {
    int lastCounter;
    float commanded;
};

void ProbeTiming_next(ProbeTiming* unit, int inNumSamples) {
    const World* world = unit->mWorld;
    const double facts[] = {
        double(inNumSamples),
        double(world->mBufLength),
        double(world->mFullRate.mBufLength),
        world->mSampleRate,
        world->mFullRate.mRadiansPerSample,
        world->mFullRate.mSlopeFactor,
        world->mBufRate.mSampleRate,
        unit->mRate->mBufDuration,
        double(unit->mRate->mFilterLoops),
        double(world->mBufCounter - unit->lastCounter),
        double(unit->commanded),
    };
    unit->lastCounter = world->mBufCounter;
    for (uint32 i = 0; i < unit->mNumOutputs && i < std::size(facts); ++i)
        std::fill_n(OUT(i), inNumSamples, float(facts[i]));
}

void ProbeTiming_Ctor(ProbeTiming* unit) {
    unit->lastCounter = unit->mWorld->mBufCounter;
    unit->commanded = 0.f;
    SETCALC(ProbeTiming_next);
    ProbeTiming_next(unit, 1);
}

void ProbeTiming_set(Unit* unit, sc_msg_iter* args) { static_cast<ProbeTiming*>(unit)->commanded = args->getf(); }

// Keeps its World when it ends.
struct ProbeKeep : Unit { };

void ProbeKeep_Ctor(ProbeKeep* unit) { SETCALC(*ClearUnitOutputs); }

void ProbeKeep_Dtor(ProbeKeep* unit) { gKeptWorld = unit->mWorld; }

// Gives the size of a buffer, found through the World that was kept, and uses that for memory too.
struct ProbeUseKept : Unit { };

void ProbeUseKept_Ctor(ProbeUseKept* unit) {
    void* memory = gKeptWorld ? RTAlloc(gKeptWorld, 64) : nullptr;
    OUT0(0) = memory ? World_GetBuf(gKeptWorld, uint32(IN0(0)))->frames : -1;
    if (memory)
        RTFree(gKeptWorld, memory);
}

// Overwrites free real-time memory, in pieces of many sizes, with the byte that it is given.
struct ProbeScribble : Unit { };

void ProbeScribble_Ctor(ProbeScribble* unit) {
    void* pieces[4096];
    for (size_t i = 0; i < std::size(pieces); ++i) {
        const size_t size = 16 * (1 + (std::size(pieces) - 1 - i) / 8);
        if ((pieces[i] = RTAlloc(unit->mWorld, size)))
            std::memset(pieces[i], int(IN0(0)), size);
    }
    for (void* piece : pieces) {
        if (piece)
            RTFree(unit->mWorld, piece);
    }
}

// Runs an asynchronous command, whose completion message sets control bus 9 to 1.
struct ProbeCommand : Unit { };

void ProbeCommand_Ctor(ProbeCommand* unit) {
    char completion[] = "/c_set\0\0,if\0\0\0\0\x09\x3f\x80\0\0";
    const AsyncStageFn goOn = [](World*, void*) { return true; };
    DoAsynchronousCommand(
        unit->mWorld, nullptr, nullptr, nullptr, goOn, goOn, goOn, [](World*, void*) {}, sizeof(completion) - 1,
        completion);
}

// Does what no audio thread may do.
struct ProbeMalloc : Unit { };

void ProbeMalloc_Ctor(ProbeMalloc*) {
    void* volatile memory = std::malloc(64);
    std::free(memory);
}

} // namespace

PluginLoad(Probe) {
    ft = inTable;
    DefineSimpleUnit(ProbeTiming);
    DefineUnitCmd("ProbeTiming", "set", ProbeTiming_set);
    DefineDtorUnit(ProbeKeep);
    DefineSimpleUnit(ProbeUseKept);
    DefineSimpleUnit(ProbeScribble);
    DefineSimpleUnit(ProbeCommand);
    DefineSimpleUnit(ProbeMalloc);
}
