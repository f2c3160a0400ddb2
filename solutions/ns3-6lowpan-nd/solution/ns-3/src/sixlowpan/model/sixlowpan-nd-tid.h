#ifndef SIXLOWPAN_ND_TID_H
#define SIXLOWPAN_ND_TID_H

#include <cstdint>
#include <optional>

namespace ns3::sixlowpan
{

/// A transaction ID (\RFC{8505}, section 5.2). The messages of \RFC{6775} have none.
using Tid = std::optional<uint8_t>;

constexpr uint8_t FIRST_TID = 240; //!< The TID of a node that has just started.

/// \return the TID after this one: both 255 and 127 are followed by 0
constexpr uint8_t
NextTid(uint8_t tid)
{
    return tid == 127 ? 0 : tid + 1;
}

/// \return whether both TIDs exist and can be compared, and the first is the older
constexpr bool
IsOlder(Tid first, Tid second)
{
    constexpr int SEQUENCE_WINDOW = 16;
    if (!first || !second)
    {
        return false;
    }
    const bool firstIsLinear = *first >= 128;
    const bool secondIsLinear = *second >= 128;
    if (firstIsLinear != secondIsLinear)
    {
        return firstIsLinear ? 256 + *second - *first <= SEQUENCE_WINDOW
                             : 256 + *first - *second > SEQUENCE_WINDOW;
    }
    const int lead = firstIsLinear ? *second - *first : (128 + *second - *first) % 128;
    return lead > 0 && lead <= SEQUENCE_WINDOW;
}

/// \return whether a request is too old to change what an earlier one set up (section 6.3)
constexpr bool
IsStale(Tid request, Tid held)
{
    return IsOlder(request, held) || (held && !request);
}

} // namespace ns3::sixlowpan

#endif /* SIXLOWPAN_ND_TID_H */
