#include "sixlowpan-nd-message.h"

#include "ns3/icmpv6-l4-protocol.h"

#include <algorithm>

namespace ns3::sixlowpan
{

namespace
{

enum OptionType : uint8_t
{
    SOURCE_LINK_ADDRESS = 1,
    TARGET_LINK_ADDRESS = 2,
    PREFIX = 3,
    REGISTRATION = 33,
    CONTEXT = 34,
    ABRO = 35,
    CAPABILITIES = 36,
};

constexpr size_t UNIT = 8; // Options and ROVRs are measured in these bytes.
constexpr size_t ADDRESS_SIZE = 16;
constexpr size_t MAX_ROVR_SIZE = 32;
constexpr uint8_t ON_LINK_FLAG = 0x80;
constexpr uint8_t AUTONOMOUS_FLAG = 0x40;
constexpr uint8_t COMPRESS_FLAG = 0x10;
constexpr uint8_t TID_FLAG = 0x01;
constexpr uint8_t I_AND_R_FLAGS = 0x0e;

Bytes
Slice(const Bytes& bytes, size_t start, size_t size)
{
    return {bytes.begin() + start, bytes.begin() + start + size};
}

uint16_t
ReadU16(const Bytes& bytes, size_t start)
{
    return bytes.at(start) << 8 | bytes.at(start + 1);
}

uint32_t
ReadU32(const Bytes& bytes, size_t start)
{
    return uint32_t{ReadU16(bytes, start)} << 16 | ReadU16(bytes, start + 2);
}

/// An address that is cut short by the end of the bytes goes on with zeros.
Ipv6Address
ReadAddress(const Bytes& bytes, size_t start)
{
    Bytes address(bytes.begin() + start, bytes.end());
    address.resize(ADDRESS_SIZE);
    return Ipv6Address::Deserialize(address.data());
}

void
Write(Bytes& out, const Bytes& bytes)
{
    out.insert(out.end(), bytes.begin(), bytes.end());
}

void
WriteU16(Bytes& out, uint16_t value)
{
    Write(out, {static_cast<uint8_t>(value >> 8), static_cast<uint8_t>(value)});
}

void
WriteU32(Bytes& out, uint32_t value)
{
    WriteU16(out, value >> 16);
    WriteU16(out, value);
}

void
WriteAddress(Bytes& out, Ipv6Address address)
{
    out.resize(out.size() + ADDRESS_SIZE);
    address.Serialize(&out[out.size() - ADDRESS_SIZE]);
}

/// Pads the body, and puts the type and the length before it.
void
WriteOption(Bytes& out, OptionType type, Bytes body)
{
    const uint8_t units = (body.size() + 2 + UNIT - 1) / UNIT;
    body.resize(units * UNIT - 2);
    Write(out, {type, units});
    Write(out, body);
}

/// The option and the Duplicate Address messages both end in the lifetime and the ROVR.
Registration
ReadRegistration(const Bytes& bytes, uint8_t status, bool hasTid, size_t rovrSize)
{
    Registration registration;
    registration.status = static_cast<Status>(status);
    registration.tid = hasTid ? Tid(bytes[5]) : std::nullopt;
    registration.lifetimeMinutes = ReadU16(bytes, 6);
    registration.rovr = Slice(bytes, 8, rovrSize);
    return registration;
}

void
WriteRegistration(Bytes& out, const Registration& registration)
{
    out.push_back(registration.tid.value_or(0));
    WriteU16(out, registration.lifetimeMinutes);
    Write(out, registration.rovr);
}

void
ReadPrefixOption(const Bytes& option, NdMessage& message)
{
    // RFC 6775, section 5.4, forbids the on-link flag.
    if (option.size() != 4 * UNIT || option[2] > 128 || option[3] & ON_LINK_FLAG)
    {
        return;
    }
    const PrefixOption prefix{Subnet(ReadAddress(option, 16), option[2]),
                              (option[3] & AUTONOMOUS_FLAG) != 0,
                              ReadU32(option, 4),
                              ReadU32(option, 8)};
    if (prefix.preferredSeconds <= prefix.validSeconds && !prefix.subnet.base.IsLinkLocal() &&
        !prefix.subnet.base.IsMulticast())
    {
        message.prefixes.push_back(prefix);
    }
}

void
ReadOption(const Bytes& option, NdMessage& message)
{
    const size_t tailSize = option.size() - UNIT;
    switch (option[0])
    {
    case SOURCE_LINK_ADDRESS:
        message.linkAddress = Slice(option, 2, option.size() - 2);
        break;
    case PREFIX:
        ReadPrefixOption(option, message);
        break;
    case REGISTRATION:
        if (const bool hasTid = option[4] & TID_FLAG;
            tailSize >= EUI64_SIZE && tailSize <= (hasTid ? MAX_ROVR_SIZE : EUI64_SIZE))
        {
            message.registration = ReadRegistration(option, option[2], hasTid, tailSize);
            message.registration->opaque = option[3];
            message.registration->flags = option[4] & I_AND_R_FLAGS;
        }
        break;
    case CONTEXT:
        if (tailSize >= UNIT && tailSize <= ADDRESS_SIZE && option[2] <= 8 * tailSize)
        {
            message.contexts.push_back({static_cast<uint8_t>(option[3] & 0x0f),
                                        Subnet(ReadAddress(option, 8), option[2]),
                                        (option[3] & COMPRESS_FLAG) != 0,
                                        ReadU16(option, 6)});
        }
        break;
    case ABRO:
        if (tailSize == ADDRESS_SIZE)
        {
            // The low half of the version comes first.
            const uint32_t version = uint32_t{ReadU16(option, 4)} << 16 | ReadU16(option, 2);
            message.borderRouter = {ReadAddress(option, 8), version, ReadU16(option, 6)};
        }
        break;
    case CAPABILITIES:
        message.capabilities = option[3];
        break;
    }
}

void
WriteOptions(Bytes& out, const NdMessage& message)
{
    if (!message.linkAddress.empty())
    {
        const auto type = message.type == NdMessage::NA ? TARGET_LINK_ADDRESS : SOURCE_LINK_ADDRESS;
        WriteOption(out, type, message.linkAddress);
    }
    if (const auto& registration = message.registration)
    {
        Bytes body{static_cast<uint8_t>(registration->status),
                   registration->opaque,
                   static_cast<uint8_t>(registration->flags | (registration->tid ? TID_FLAG : 0))};
        WriteRegistration(body, *registration);
        WriteOption(out, REGISTRATION, body);
    }
    if (message.capabilities)
    {
        WriteOption(out, CAPABILITIES, {0, *message.capabilities});
    }
    if (const auto& borderRouter = message.borderRouter)
    {
        Bytes body;
        WriteU16(body, borderRouter->version);
        WriteU16(body, borderRouter->version >> 16);
        WriteU16(body, borderRouter->validMinutes);
        WriteAddress(body, borderRouter->address);
        WriteOption(out, ABRO, body);
    }
    for (const auto& prefix : message.prefixes)
    {
        Bytes body{prefix.subnet.length, prefix.autonomous ? AUTONOMOUS_FLAG : uint8_t{0}};
        WriteU32(body, prefix.validSeconds);
        WriteU32(body, prefix.preferredSeconds);
        WriteU32(body, 0);
        WriteAddress(body, prefix.subnet.base);
        WriteOption(out, PREFIX, body);
    }
    for (const auto& context : message.contexts)
    {
        const uint8_t flagAndId = (context.compress ? COMPRESS_FLAG : 0) | context.id;
        Bytes body{context.subnet.length, flagAndId, 0, 0};
        WriteU16(body, context.validMinutes);
        WriteAddress(body, context.subnet.base);
        body.resize(body.size() - (context.subnet.length <= 64 ? UNIT : 0));
        WriteOption(out, CONTEXT, body);
    }
}

bool
IsDuplicateAddressType(uint8_t type)
{
    return type == NdMessage::DAR || type == NdMessage::DAC;
}

bool
IsNdType(uint8_t type)
{
    return (type >= NdMessage::RS && type <= NdMessage::NA) || IsDuplicateAddressType(type);
}

/// Reads what comes before the options. \return its size, unless it is cut short or unknown
std::optional<size_t>
ReadFixedPart(const Bytes& bytes, NdMessage& message)
{
    const uint8_t codeSuffix = bytes[1] & 0x0f;
    const size_t rovrSize = std::max(EUI64_SIZE, codeSuffix * UNIT);
    const bool isDad = IsDuplicateAddressType(message.type);
    const size_t size = isDad                           ? UNIT + rovrSize + ADDRESS_SIZE
                        : message.type == NdMessage::RS ? UNIT
                        : message.type == NdMessage::RA ? 2 * UNIT
                                                        : UNIT + ADDRESS_SIZE;
    if (bytes.size() < size || (isDad ? rovrSize > MAX_ROVR_SIZE : bytes[1] != 0))
    {
        return std::nullopt;
    }
    if (message.type == NdMessage::RA)
    {
        message.routerLifetimeSeconds = ReadU16(bytes, 6);
    }
    else if (message.type != NdMessage::RS)
    {
        message.target = ReadAddress(bytes, size - ADDRESS_SIZE);
    }
    if (isDad)
    {
        message.registration = ReadRegistration(bytes, bytes[4], codeSuffix != 0, rovrSize);
    }
    message.flags = message.type == NdMessage::NA ? bytes[4] : 0;
    return size;
}

/// The checks of RFC 4861, sections 6.1 and 7.1, and of RFC 6775, section 8.2.1, on addresses.
bool
HasValidAddresses(const NdMessage& message)
{
    if (message.source.IsMulticast() || message.target.IsMulticast())
    {
        return false;
    }
    switch (message.type)
    {
    case NdMessage::RS:
        return !message.source.IsAny() || message.linkAddress.empty();
    case NdMessage::RA:
        return message.source.IsLinkLocal();
    case NdMessage::NS:
        return !message.source.IsAny() ||
               (message.destination.IsSolicitedMulticast() && message.linkAddress.empty());
    case NdMessage::NA:
        return !message.destination.IsMulticast() || !(message.flags & NdMessage::SOLICITED);
    default:
        return !message.source.IsAny();
    }
}

} // namespace

Subnet::Subnet(Ipv6Address bits, uint8_t bitCount)
    : base(bits.CombinePrefix(Ipv6Prefix(bitCount))),
      length(bitCount)
{
}

bool
Subnet::Contains(Ipv6Address address) const
{
    return Ipv6Prefix(length).IsMatch(base, address);
}

bool
Subnet::operator==(const Subnet& other) const
{
    return base == other.base && length == other.length;
}

Time
BorderRouterOption::GetLifetime() const
{
    return Minutes(validMinutes ? validMinutes : 10000);
}

NdMessage::NdMessage(Type kind, Ipv6Address from, Ipv6Address to)
    : type(kind),
      source(from),
      destination(to)
{
}

std::optional<NdMessage>
NdMessage::Parse(const Bytes& bytes, const Ipv6Header& header)
{
    if (bytes.size() < UNIT || !IsNdType(bytes[0]) ||
        Icmpv6Checksum(header.GetSource(), header.GetDestination(), bytes) != 0)
    {
        return std::nullopt;
    }
    NdMessage message(static_cast<Type>(bytes[0]), header.GetSource(), header.GetDestination());
    const bool isDad = IsDuplicateAddressType(message.type);
    const auto fixedSize = ReadFixedPart(bytes, message);
    if (!fixedSize || (!isDad && header.GetHopLimit() != 255))
    {
        return std::nullopt;
    }
    for (size_t start = *fixedSize; start < bytes.size();)
    {
        const size_t size = start + 1 < bytes.size() ? bytes[start + 1] * UNIT : 0;
        if (size == 0 || start + size > bytes.size())
        {
            return std::nullopt;
        }
        if (!isDad)
        {
            ReadOption(Slice(bytes, start, size), message);
        }
        start += size;
    }
    return HasValidAddresses(message) ? std::optional(message) : std::nullopt;
}

Ptr<Packet>
NdMessage::ToPacket() const
{
    Bytes bytes{type, 0, 0, 0};
    if (IsDuplicateAddressType(type))
    {
        bytes[1] = registration->tid ? registration->rovr.size() / UNIT : 0;
        bytes.push_back(static_cast<uint8_t>(registration->status));
        WriteRegistration(bytes, *registration);
        WriteAddress(bytes, target);
    }
    else
    {
        Write(bytes, {flags, 0});
        WriteU16(bytes, routerLifetimeSeconds);
        if (type == RA)
        {
            // Reachable Time and Retrans Timer are left unspecified.
            bytes.resize(2 * UNIT);
        }
        else if (type != RS)
        {
            WriteAddress(bytes, target);
        }
        WriteOptions(bytes, *this);
    }
    const uint16_t checksum = Icmpv6Checksum(source, destination, bytes);
    bytes[2] = checksum >> 8;
    bytes[3] = checksum;
    return Create<Packet>(bytes.data(), bytes.size());
}

uint16_t
Icmpv6Checksum(Ipv6Address source, Ipv6Address destination, const Bytes& message)
{
    Bytes summed;
    WriteAddress(summed, source);
    WriteAddress(summed, destination);
    WriteU32(summed, message.size());
    WriteU32(summed, Icmpv6L4Protocol::PROT_NUMBER);
    Write(summed, message);
    summed.resize(summed.size() + summed.size() % 2);
    uint32_t sum = 0;
    for (size_t start = 0; start < summed.size(); start += 2)
    {
        sum += ReadU16(summed, start);
        sum = (sum & 0xffff) + (sum >> 16);
    }
    return ~sum;
}

} // namespace ns3::sixlowpan
