#ifndef SIXLOWPAN_ND_MESSAGE_H
#define SIXLOWPAN_ND_MESSAGE_H

#include "sixlowpan-nd-tid.h"

#include "ns3/ipv6-address.h"
#include "ns3/ipv6-header.h"
#include "ns3/nstime.h"
#include "ns3/packet.h"

#include <optional>
#include <vector>

namespace ns3::sixlowpan
{

using Bytes = std::vector<uint8_t>; //!< A ROVR or a link-layer address.

/// The result of a registration (\RFC{8505}, table 1). Other values can arrive too.
enum class Status : uint8_t
{
    SUCCESS = 0,
    DUPLICATE_ADDRESS = 1,
    NEIGHBOR_CACHE_FULL = 2,
    MOVED = 3,
    REMOVED = 4,
    DUPLICATE_SOURCE_ADDRESS = 6,
    INVALID_SOURCE_ADDRESS = 7,
    TOPOLOGICALLY_INCORRECT = 8,
    REGISTRY_SATURATED = 9,
};

/// The flags of the 6LoWPAN Capability Indication Option (\RFC{8505}, section 4.3).
enum Capability : uint8_t
{
    EXTENDED_REGISTRATION = 0x02, //!< E
    BORDER_ROUTER = 0x08,         //!< B
    ROUTER = 0x10,                //!< L
    EXTENDED_DAD = 0x20,          //!< D
};

constexpr size_t EUI64_SIZE = 8; //!< The only size of ROVR that \RFC{6775} knows.

/// What an (Extended) Address Registration Option holds, or a Duplicate Address message.
struct Registration
{
    static constexpr uint8_t WANTS_ROUTING = 0x02; //!< The R flag.

    Status status{Status::SUCCESS}; //!< Zero in a request.
    uint8_t opaque{0};              //!< Only repeated.
    uint8_t flags{0};               //!< The I field and the R flag.
    Tid tid;                        //!< Present with the T flag, or a Code that is not zero.
    uint16_t lifetimeMinutes{0};    //!< Zero deregisters.
    Bytes rovr;                     //!< The owner's ID.
};

/// The leading bits of an address. Ipv6Prefix is a mask in most of ns-3, and cannot match one.
struct Subnet
{
    /// Bits past the length are cleared.
    Subnet(Ipv6Address bits, uint8_t bitCount);

    /// \return whether the address starts with these bits
    bool Contains(Ipv6Address address) const;
    /// \return whether both are the same
    bool operator==(const Subnet& other) const;

    Ipv6Address base; //!< The first address.
    uint8_t length;   //!< In bits.
};

/// A Prefix Information Option (\RFC{4861}, section 4.6.2).
struct PrefixOption
{
    static constexpr uint32_t FOREVER = 0xffffffff; //!< As a lifetime.

    Subnet subnet;             //!< The prefix.
    bool autonomous;           //!< The A flag.
    uint32_t validSeconds;     //!< Valid Lifetime.
    uint32_t preferredSeconds; //!< Preferred Lifetime.
};

/// A 6LoWPAN Context Option (\RFC{6775}, section 4.2).
struct ContextOption
{
    uint8_t id;            //!< CID.
    Subnet subnet;         //!< The context.
    bool compress;         //!< The C flag.
    uint16_t validMinutes; //!< Zero removes the context.
};

/// An Authoritative Border Router Option (\RFC{6775}, section 4.3).
struct BorderRouterOption
{
    /// \return Valid Lifetime, with the default in place of zero
    Time GetLifetime() const;

    Ipv6Address address;   //!< The border router's.
    uint32_t version;      //!< Of its prefixes and contexts.
    uint16_t validMinutes; //!< As on the wire.
};

/**
 * \ingroup sixlowpan
 * \brief A message of neighbor discovery, with its options.
 *
 * The headers of the internet module assert on what they cannot read, so they are not used.
 */
struct NdMessage
{
    /// The ICMPv6 type.
    enum Type : uint8_t
    {
        RS = 133,
        RA = 134,
        NS = 135,
        NA = 136,
        DAR = 157,
        DAC = 158,
    };

    /// The flags of an NA.
    enum Flag : uint8_t
    {
        OVERRIDE = 0x20,
        SOLICITED = 0x40,
        FROM_ROUTER = 0x80,
    };

    /// An empty message.
    NdMessage(Type kind, Ipv6Address from, Ipv6Address to);

    /// \return the message, unless it fails the validity checks of the RFCs
    static std::optional<NdMessage> Parse(const Bytes& bytes, const Ipv6Header& header);
    /// \return the ICMPv6 message, with its checksum
    Ptr<Packet> ToPacket() const;

    Type type;                                      //!< What it is.
    Ipv6Address source;                             //!< From the IPv6 header.
    Ipv6Address destination;                        //!< From the IPv6 header.
    Ipv6Address target;                             //!< Target Address, or Registered Address.
    uint8_t flags{0};                               //!< Of an NA.
    uint16_t routerLifetimeSeconds{0};              //!< Of an RA.
    Bytes linkAddress;                              //!< The sender's, with any padding.
    std::optional<Registration> registration;       //!< Always there in a DAR and a DAC.
    std::optional<uint8_t> capabilities;            //!< Flags of type Capability.
    std::optional<BorderRouterOption> borderRouter; //!< Whose prefixes and contexts these are.
    std::vector<PrefixOption> prefixes;             //!< Without those that must be ignored.
    std::vector<ContextOption> contexts;            //!< In the order of the message.
};

/// \return the ICMPv6 checksum, which is zero for a message that holds the right one
uint16_t Icmpv6Checksum(Ipv6Address source, Ipv6Address destination, const Bytes& message);

} // namespace ns3::sixlowpan

#endif /* SIXLOWPAN_ND_MESSAGE_H */
