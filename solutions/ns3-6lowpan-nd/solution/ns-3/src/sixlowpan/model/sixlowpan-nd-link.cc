#include "sixlowpan-nd-link.h"

#include "ns3/icmpv6-l4-protocol.h"
#include "ns3/ipv6-interface.h"
#include "ns3/ipv6-route.h"
#include "ns3/node.h"
#include "ns3/socket.h"

#include <algorithm>

namespace ns3::sixlowpan
{

namespace
{

constexpr uint8_t ON_LINK_HOP_LIMIT = 255;
constexpr uint8_t MULTIHOP_HOPLIMIT = 64;
constexpr uint8_t UNIVERSAL_BIT = 0x02;

} // namespace

NdLink::NdLink(Ptr<SixLowPanNetDevice> sixDevice,
               const NdSettings& ndSettings,
               Ptr<UniformRandomVariable> random)
    : settings(ndSettings),
      device(sixDevice),
      ipv6(device->GetNode()->GetObject<Ipv6L3Protocol>()),
      interface(ipv6->GetInterfaceForDevice(device)),
      m_random(random)
{
}

Ipv6Address
NdLink::GetLinkLocal() const
{
    return Ipv6Address::MakeAutoconfiguredLinkLocalAddress(device->GetAddress());
}

Bytes
NdLink::GetLinkAddress() const
{
    const Address address = device->GetAddress();
    Bytes bytes(Address::MAX_SIZE);
    bytes.resize(address.CopyTo(bytes.data()));
    return bytes;
}

Ipv6Address
NdLink::FormAddress(Ipv6Address prefix) const
{
    return Ipv6Address::MakeAutoconfiguredAddress(device->GetAddress(), prefix);
}

std::vector<Ipv6Address>
NdLink::GetAddresses() const
{
    std::vector<Ipv6Address> addresses;
    for (uint32_t i = 0; i < ipv6->GetNAddresses(interface); i++)
    {
        addresses.push_back(ipv6->GetAddress(interface, i).GetAddress());
    }
    return addresses;
}

bool
NdLink::IsUsable(Ipv6Address address) const
{
    for (uint32_t i = 0; i < ipv6->GetNAddresses(interface); i++)
    {
        if (const auto held = ipv6->GetAddress(interface, i); held.GetAddress() == address)
        {
            return address.IsLinkLocal() || held.GetState() == Ipv6InterfaceAddress::PREFERRED;
        }
    }
    return false;
}

std::optional<Ipv6Address>
NdLink::SelectSource(Ipv6Address destination) const
{
    std::optional<Ipv6Address> source;
    for (const Ipv6Address& address : GetAddresses())
    {
        if (!address.IsLinkLocal() && IsUsable(address) &&
            (!source || Subnet(address, 64).Contains(destination)))
        {
            source = address;
        }
    }
    return source;
}

void
NdLink::AddAddress(Ipv6Address address)
{
    ipv6->AddAddress(interface, Ipv6InterfaceAddress(address, Ipv6Prefix(64), false), false);
}

void
NdLink::SetUsable(Ipv6Address address, bool usable)
{
    ipv6->GetInterface(interface)->SetState(address,
                                            usable ? Ipv6InterfaceAddress::PREFERRED
                                                   : Ipv6InterfaceAddress::TENTATIVE);
}

std::optional<Address>
NdLink::GetSender(const NdMessage& message) const
{
    // An Address is compared by its type too, which only the device knows.
    Address sender = device->GetAddress();
    if (message.linkAddress.size() < sender.GetLength())
    {
        return std::nullopt;
    }
    sender.CopyFrom(message.linkAddress.data(), sender.GetLength());
    return sender;
}

std::optional<Address>
NdLink::DeriveLinkAddress(Ipv6Address linkLocal) const
{
    Address derived = device->GetAddress();
    Bytes bytes = GetEui64(linkLocal);
    if (Mac48Address::IsMatchingType(derived))
    {
        bytes.erase(bytes.begin() + 3, bytes.begin() + 5);
    }
    else
    {
        // ns-3 forms the interface ID of the other kinds of address without inverting a bit.
        bytes[0] ^= UNIVERSAL_BIT;
    }
    derived.CopyFrom(&bytes[bytes.size() - derived.GetLength()], derived.GetLength());
    if (Ipv6Address::MakeAutoconfiguredLinkLocalAddress(derived) != linkLocal)
    {
        return std::nullopt;
    }
    return derived;
}

void
NdLink::Send(const NdMessage& message, const Address& neighbor)
{
    if (asleep)
    {
        return;
    }
    Ptr<Packet> packet = message.ToPacket();
    Ipv6Header header;
    header.SetSource(message.source);
    header.SetDestination(message.destination);
    header.SetNextHeader(Icmpv6L4Protocol::PROT_NUMBER);
    header.SetPayloadLength(packet->GetSize());
    header.SetHopLimit(ON_LINK_HOP_LIMIT);
    packet->AddHeader(header);
    device->Send(packet, neighbor, Ipv6L3Protocol::PROT_NUMBER);
}

void
NdLink::Multicast(const NdMessage& message)
{
    Send(message, device->GetMulticast(message.destination));
}

void
NdLink::Route(const NdMessage& message)
{
    Ptr<Packet> packet = message.ToPacket();
    SocketIpv6HopLimitTag tag;
    tag.SetHopLimit(MULTIHOP_HOPLIMIT);
    packet->AddPacketTag(tag);
    ipv6->Send(packet, message.source, message.destination, Icmpv6L4Protocol::PROT_NUMBER, nullptr);
}

Time
NdLink::Draw(Time least, Time most)
{
    return Seconds(m_random->GetValue(least.GetSeconds(), most.GetSeconds()));
}

Time
NdLink::Stretch(Time wait)
{
    return Draw(wait, wait * 1.4);
}

Bytes
GetEui64(Ipv6Address address)
{
    Bytes bytes(16);
    address.GetBytes(bytes.data());
    bytes[8] ^= UNIVERSAL_BIT;
    return {bytes.begin() + 8, bytes.end()};
}

Ipv6Address
MakeLinkLocal(const Bytes& eui64)
{
    uint8_t bytes[16] = {0xfe, 0x80};
    std::copy_n(eui64.begin(), EUI64_SIZE, bytes + 8);
    bytes[8] ^= UNIVERSAL_BIT;
    return Ipv6Address(bytes);
}

} // namespace ns3::sixlowpan
