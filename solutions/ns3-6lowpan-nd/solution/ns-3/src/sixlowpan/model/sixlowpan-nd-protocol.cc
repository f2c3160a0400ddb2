#include "sixlowpan-nd-protocol.h"

#include "sixlowpan-nd-advertiser.h"
#include "sixlowpan-nd-descendants.h"
#include "sixlowpan-nd-host.h"
#include "sixlowpan-nd-routing.h"

#include "ns3/abort.h"
#include "ns3/boolean.h"
#include "ns3/ipv6-interface.h"
#include "ns3/ipv6-route.h"
#include "ns3/log.h"
#include "ns3/node.h"
#include "ns3/uinteger.h"

namespace ns3
{

using namespace sixlowpan;

NS_LOG_COMPONENT_DEFINE("SixLowPanNdProtocol");
NS_OBJECT_ENSURE_REGISTERED(SixLowPanNdProtocol);

namespace
{

/// An accessor needs a member of the object's own class, not of its private base.
template <typename T>
T SixLowPanNdProtocol::*
Own(T SixLowPanNdProtocol::* member)
{
    return member;
}

Subnet
ToSubnet(Ipv6Prefix prefix)
{
    return {prefix.ConvertToIpv6Address(), prefix.GetPrefixLength()};
}

Bytes
ToBytes(Ptr<const Packet> packet)
{
    Bytes bytes(packet->GetSize());
    packet->CopyData(bytes.data(), bytes.size());
    return bytes;
}

/// Icmpv6L4Protocol trusts the size and the checksum, and a tiny MTU makes fragmentation hang.
bool
IsSafeEchoOrError(const Bytes& message, const Ipv6Header& header)
{
    const Bytes leastMtu{0, 0, 1280 >> 8, 0};
    return message.size() >= 8 && message[0] <= Icmpv6Header::ICMPV6_ECHO_REPLY &&
           Icmpv6Checksum(header.GetSource(), header.GetDestination(), message) == 0 &&
           (message[0] != Icmpv6Header::ICMPV6_ERROR_PACKET_TOO_BIG ||
            Bytes(message.begin() + 4, message.begin() + 8) >= leastMtu);
}

} // namespace

TypeId
SixLowPanNdProtocol::GetTypeId()
{
    using Self = SixLowPanNdProtocol;
    static TypeId tid =
        TypeId("ns3::SixLowPanNdProtocol")
            .SetParent<Icmpv6L4Protocol>()
            .SetGroupName("SixLowPan")
            .AddConstructor<SixLowPanNdProtocol>()
            .AddAttribute("RegistrationLifetime",
                          "The lifetime that a node asks for, in whole minutes.",
                          TimeValue(Minutes(60)),
                          MakeTimeAccessor(Own<Time>(&Self::m_registrationLifetime)),
                          MakeTimeChecker(Minutes(1), Minutes(UINT16_MAX)))
            .AddAttribute("RovrLength",
                          "The bytes of a node's owner ID: 8, 16, 24 or 32.",
                          UintegerValue(8),
                          MakeUintegerAccessor(Own<uint8_t>(&Self::m_rovrLength)),
                          MakeUintegerChecker<uint8_t>(8, 32))
            .AddAttribute("MaxBindings",
                          "The addresses that a router holds for its neighbors.",
                          UintegerValue(4096),
                          MakeUintegerAccessor(Own<uint32_t>(&Self::m_maxBindings)),
                          MakeUintegerChecker<uint32_t>())
            .AddAttribute("MaxRegistrations",
                          "The global addresses in a border router's registry.",
                          UintegerValue(4096),
                          MakeUintegerAccessor(Own<uint32_t>(&Self::m_maxRegistrations)),
                          MakeUintegerChecker<uint32_t>())
            .AddAttribute("RouterLifetime",
                          "The Router Lifetime in a router's RAs.",
                          TimeValue(Minutes(30)),
                          MakeTimeAccessor(Own<Time>(&Self::m_routerLifetime)),
                          MakeTimeChecker(Seconds(1), Seconds(UINT16_MAX)))
            .AddAttribute("PrefixLifetime",
                          "The valid and preferred lifetime of a border router's prefixes.",
                          TimeValue(Hours(24)),
                          MakeTimeAccessor(Own<Time>(&Self::m_prefixLifetime)),
                          MakeTimeChecker(Seconds(1), Seconds(PrefixOption::FOREVER)))
            .AddAttribute("ContextLifetime",
                          "The lifetime of a border router's contexts, in whole minutes.",
                          TimeValue(Hours(24)),
                          MakeTimeAccessor(Own<Time>(&Self::m_contextLifetime)),
                          MakeTimeChecker(Minutes(1), Minutes(UINT16_MAX)))
            .AddAttribute("BuildRoutes",
                          "Whether routers form a tree, in place of a routing protocol.",
                          BooleanValue(false),
                          MakeBooleanAccessor(Own<bool>(&Self::m_buildsRoutes)),
                          MakeBooleanChecker())
            .AddTraceSource("RegistrationResult",
                            "A node has an answer about its address, with this status.",
                            MakeTraceSourceAccessor(
                                Own<TracedCallback<Ipv6Address, uint8_t>>(&Self::m_resultTrace)),
                            "ns3::SixLowPanNdProtocol::ResultTracedCallback")
            .AddTraceSource("BindingUpdated",
                            "A router has accepted a registration or a renewal.",
                            MakeTraceSourceAccessor(
                                Own<TracedCallback<Ipv6Address>>(&Self::m_bindingUpdatedTrace)),
                            "ns3::SixLowPanNdProtocol::BindingTracedCallback")
            .AddTraceSource("BindingRemoved",
                            "A router's binding has ended.",
                            MakeTraceSourceAccessor(
                                Own<TracedCallback<Ipv6Address>>(&Self::m_bindingRemovedTrace)),
                            "ns3::SixLowPanNdProtocol::BindingTracedCallback");
    return tid;
}

TypeId
SixLowPanNdProtocol::GetInstanceTypeId() const
{
    return GetTypeId();
}

SixLowPanNdProtocol::SixLowPanNdProtocol()
    : m_random(CreateObject<UniformRandomVariable>())
{
}

SixLowPanNdProtocol::~SixLowPanNdProtocol() = default;

void
SixLowPanNdProtocol::DoDispose()
{
    Stop();
    m_own.reset();
    m_link.reset();
    Icmpv6L4Protocol::DoDispose();
}

uint32_t
SixLowPanNdProtocol::Install(Ptr<SixLowPanNetDevice> device, Role role)
{
    Ptr<Ipv6> ipv6 = device->GetNode()->GetObject<Ipv6>();
    NS_ABORT_MSG_UNLESS(ipv6, "Install the internet stack before 6LoWPAN-ND");
    NS_ABORT_MSG_IF(ipv6->GetInterfaceForDevice(device) >= 0,
                    "6LoWPAN-ND makes the IPv6 interface, so do not assign the device an address");
    NS_ABORT_MSG_IF(m_rovrLength % EUI64_SIZE, "RovrLength must be 8, 16, 24 or 32");
    m_role = role;
    m_buildsRoutes &= role != HOST;
    m_alwaysDad = false;
    SetNode(device->GetNode());
    SetDownTarget6(MakeCallback(&Ipv6::Send, ipv6));

    // Handlers are called in the order of their registration.
    m_node->RegisterProtocolHandler(MakeCallback(&SixLowPanNdProtocol::NotifyFrame, this),
                                    Ipv6L3Protocol::PROT_NUMBER,
                                    device);
    const uint32_t interface = ipv6->AddInterface(device);
    ipv6->Insert(this, interface);
    const NdSettings& settings = *this;
    m_link = std::make_unique<NdLink>(device, settings, m_random);
    if (role == BORDER_ROUTER)
    {
        m_own = std::make_unique<OwnInformation>(*m_link, [this] { ApplyOwnInformation(); });
    }
    SixLowPanNdRouting::Attach(ipv6, interface, this);
    ipv6->SetUp(interface);
    return interface;
}

int64_t
SixLowPanNdProtocol::AssignNdStreams(int64_t stream)
{
    m_random->SetStream(stream);
    return 1;
}

void
SixLowPanNdProtocol::AddPrefix(Ipv6Prefix prefix)
{
    GetOwnInformation().AddPrefix(ToSubnet(prefix));
}

void
SixLowPanNdProtocol::AddContext(Ipv6Prefix context)
{
    GetOwnInformation().AddContext(ToSubnet(context));
}

void
SixLowPanNdProtocol::RemoveContext(Ipv6Prefix context)
{
    GetOwnInformation().RemoveContext(ToSubnet(context));
}

void
SixLowPanNdProtocol::Sleep(Time duration)
{
    NS_ABORT_MSG_IF(m_role != HOST, "Only a host can sleep");
    if (m_host)
    {
        m_host->Sleep(duration);
    }
}

void
SixLowPanNdProtocol::PrintBindingTable(std::ostream& os) const
{
    if (m_registrar)
    {
        m_registrar->Print(os);
    }
}

IpL4Protocol::RxStatus
SixLowPanNdProtocol::Receive(Ptr<Packet> packet,
                             const Ipv6Header& header,
                             Ptr<Ipv6Interface> interface)
{
    const Bytes bytes = ToBytes(packet);
    if (const auto message = NdMessage::Parse(bytes, header))
    {
        Dispatch(*message);
    }
    else if (IsSafeEchoOrError(bytes, header))
    {
        return Icmpv6L4Protocol::Receive(packet, header, interface);
    }
    else
    {
        NS_LOG_LOGIC("Dropped an invalid message from " << header.GetSource());
    }
    return RX_OK;
}

bool
SixLowPanNdProtocol::Lookup(Ipv6Address dst,
                            Ptr<NetDevice>,
                            Ptr<NdiscCache>,
                            Address* hardwareDestination)
{
    const auto linkAddress = Resolve(dst);
    *hardwareDestination = linkAddress.value_or(Address());
    return linkAddress.has_value();
}

bool
SixLowPanNdProtocol::Lookup(Ptr<Packet>,
                            const Ipv6Header& ipHeader,
                            Ipv6Address dst,
                            Ptr<NetDevice> device,
                            Ptr<NdiscCache> cache,
                            Address* hardwareDestination)
{
    // A bound socket or an echo request chooses the source, and no route is asked about it.
    const Ipv6Address source = ipHeader.GetSource();
    const bool isOwn = m_link->ipv6->GetInterfaceForAddress(source) == int64_t{m_link->interface};
    if (isOwn && !m_link->IsUsable(source))
    {
        return false;
    }
    if (dst == GetRouter())
    {
        m_host->registrant.NotifyRouterUsed();
    }
    return Lookup(dst, device, cache, hardwareDestination);
}

void
SixLowPanNdProtocol::FunctionDadTimeout(Ipv6Interface*, Ipv6Address)
{
    // Registration takes the place of duplicate address detection.
}

void
SixLowPanNdProtocol::Start()
{
    if (m_host || m_registry)
    {
        return;
    }
    m_link->ipv6->SetForwarding(m_link->interface, false);
    if (m_role == BORDER_ROUTER)
    {
        m_registry = std::make_unique<Registry>(*m_link, *m_own, [this](const NdMessage& dac) {
            m_registrar->ReceiveConfirmation(dac);
        });
        BecomeRouter(*m_own, Capability::BORDER_ROUTER);
        ApplyOwnInformation();
        return;
    }
    if (m_role == ROUTER)
    {
        m_relayed = std::make_unique<RelayedInformation>();
    }
    const uint8_t capabilities = m_relayed ? Capability::ROUTER | EXTENDED_REGISTRATION : 0;
    m_host = std::make_unique<Host>(
        *m_link,
        capabilities,
        [this](Ipv6Address accepted) {
            if (m_relayed && !m_registrar && !accepted.IsLinkLocal())
            {
                BecomeRouter(*m_relayed, 0);
            }
        },
        [this] { CeaseRouting(); });
    for (const Ipv6Address& address : m_link->GetAddresses())
    {
        NotifyAddAddress(address);
    }
}

void
SixLowPanNdProtocol::Stop()
{
    m_hasBeenRouter = false;
    m_descendants.reset();
    m_advertiser.reset();
    m_registrar.reset();
    m_registry.reset();
    m_host.reset();
    m_relayed.reset();
    if (m_link)
    {
        m_link->asleep = false;
        m_link->nextMulticastRaAllowed = Time();
    }
}

void
SixLowPanNdProtocol::NotifyAddAddress(Ipv6Address address)
{
    if (m_host)
    {
        m_host->registrant.Add(address);
    }
    else
    {
        m_link->SetUsable(address, m_role == BORDER_ROUTER);
    }
}

void
SixLowPanNdProtocol::NotifyRemoveAddress(Ipv6Address address)
{
    if (m_host)
    {
        m_host->registrant.Remove(address);
    }
}

void
SixLowPanNdProtocol::NotifyFrame(Ptr<NetDevice>,
                                 Ptr<const Packet>,
                                 uint16_t,
                                 const Address& from,
                                 const Address&,
                                 NetDevice::PacketType)
{
    m_lastSender = from;
}

SixLowPanNdProtocol::Direction
SixLowPanNdProtocol::GetOwnDirection() const
{
    return m_buildsRoutes && m_role == ROUTER ? UP : EITHER;
}

SixLowPanNdProtocol::Direction
SixLowPanNdProtocol::PassOn(Ptr<const Packet> packet, const Ipv6Header& header)
{
    if (GetOwnDirection() == EITHER || !m_registrar)
    {
        return EITHER;
    }
    if (m_lastSender != m_host->GetRouter()->linkAddress)
    {
        // A former router's packets, sent up again, could come down to it again.
        const auto sender = Ipv6Address::MakeAutoconfiguredLinkLocalAddress(m_lastSender);
        const bool isBound =
            m_registrar->Find(sender) || m_registrar->Find(header.GetSource()) == m_lastSender;
        return isBound ? UP : NOWHERE;
    }
    if (header.GetNextHeader() == PROT_NUMBER)
    {
        if (const auto dac = NdMessage::Parse(ToBytes(packet), header);
            dac && dac->type == NdMessage::DAC)
        {
            m_descendants->Learn(*dac);
        }
    }
    return DOWN;
}

std::optional<Ipv6Address>
SixLowPanNdProtocol::FindNeighbor(Ipv6Address address) const
{
    return m_descendants ? m_descendants->FindNextHop(address) : std::nullopt;
}

std::optional<Ipv6Address>
SixLowPanNdProtocol::GetRouter() const
{
    if (!m_host || !m_host->GetRouter())
    {
        return std::nullopt;
    }
    return m_host->GetRouter()->address;
}

void
SixLowPanNdProtocol::BecomeRouter(const Information& information, uint8_t capabilities)
{
    capabilities |= Capability::ROUTER | EXTENDED_REGISTRATION;
    m_registrar = std::make_unique<Registrar>(*m_link, information, m_registry.get(), [this] {
        m_host->registrant.Probe();
    });
    m_descendants = std::make_unique<Descendants>(*m_registrar);
    m_advertiser = std::make_unique<Advertiser>(*m_link, information, capabilities);
    m_link->ipv6->SetForwarding(m_link->interface, true);
    if (m_buildsRoutes && !m_hasBeenRouter)
    {
        // Neighbors from before a reboot would otherwise count on bindings that are gone.
        m_advertiser->MulticastFinalRa();
    }
    m_hasBeenRouter = true;
}

void
SixLowPanNdProtocol::CeaseRouting()
{
    if (!m_buildsRoutes || !m_registrar)
    {
        return;
    }
    for (const auto& [linkAddress, neighbor] : m_registrar->GetNeighbors())
    {
        m_advertiser->SendFinalRa(neighbor, linkAddress);
    }
    m_registrar->RemoveAll();
    m_descendants.reset();
    m_advertiser.reset();
    m_registrar.reset();
    m_link->ipv6->SetForwarding(m_link->interface, false);
}

void
SixLowPanNdProtocol::ApplyOwnInformation()
{
    if (!m_advertiser)
    {
        return;
    }
    for (const auto& announcement : m_own->GetAnnouncements())
    {
        for (const auto& prefix : announcement.prefixes)
        {
            m_link->AddAddress(m_link->FormAddress(prefix.subnet.base));
        }
    }
    m_advertiser->AnnounceNews();
}

OwnInformation&
SixLowPanNdProtocol::GetOwnInformation()
{
    NS_ABORT_MSG_UNLESS(m_own, "Only a border router has prefixes and contexts of its own");
    return *m_own;
}

void
SixLowPanNdProtocol::Dispatch(const NdMessage& message)
{
    if (message.type == NdMessage::RS && m_advertiser)
    {
        m_advertiser->Receive(message);
    }
    else if (message.type == NdMessage::RA && m_host)
    {
        ReceiveAdvertisement(message);
    }
    else if (message.type == NdMessage::NS)
    {
        if (m_registrar && message.registration && m_link->GetSender(message))
        {
            m_registrar->ReceiveRequest(message);
        }
        else
        {
            AnswerSolicitation(message);
        }
    }
    else if (message.type == NdMessage::NA && m_host)
    {
        m_host->registrant.Receive(message);
    }
    else if (message.type == NdMessage::DAR && m_registry && m_link->IsUsable(message.destination))
    {
        const NdMessage dac = m_registry->Receive(message);
        if (m_buildsRoutes)
        {
            m_descendants->Learn(dac);
        }
        m_link->Route(dac);
    }
    else if (message.type == NdMessage::DAC && m_registrar && !m_registry)
    {
        m_registrar->ReceiveConfirmation(message);
    }
}

void
SixLowPanNdProtocol::ReceiveAdvertisement(NdMessage ra)
{
    if (!m_relayed)
    {
        if (m_host->Receive(ra))
        {
            m_host->autoconfiguration.Apply(ra);
        }
        return;
    }
    const auto verdict = m_relayed->Learn(ra);
    if (verdict == RelayedInformation::IGNORED)
    {
        return;
    }
    m_host->Receive(ra);
    // The router itself lives by the lifetimes that it passes on, which may be longer than these.
    const Announcement known = m_relayed->GetAnnouncement(ra.borderRouter->address);
    ra.prefixes = known.prefixes;
    ra.contexts = known.contexts;
    m_host->autoconfiguration.Apply(ra);
    if (verdict == RelayedInformation::NEW_VERSION && m_advertiser)
    {
        m_advertiser->AnnounceNews();
    }
}

void
SixLowPanNdProtocol::AnswerSolicitation(const NdMessage& ns)
{
    if (!m_link->IsUsable(ns.target))
    {
        return;
    }
    NdMessage na(NdMessage::NA, ns.target, ns.source);
    na.target = ns.target;
    na.linkAddress = m_link->GetLinkAddress();
    na.flags = NdMessage::OVERRIDE | (m_registrar ? NdMessage::FROM_ROUTER : 0);
    if (ns.source.IsAny())
    {
        na.destination = Ipv6Address::GetAllNodesMulticast();
        m_link->Multicast(na);
        return;
    }
    na.flags |= NdMessage::SOLICITED;
    const auto sender = m_link->GetSender(ns);
    if (const auto neighbor = sender ? sender : Resolve(ns.source))
    {
        m_link->Send(na, *neighbor);
    }
}

std::optional<Address>
SixLowPanNdProtocol::Resolve(Ipv6Address neighbor) const
{
    if (const auto bound = m_registrar ? m_registrar->Find(neighbor) : std::nullopt)
    {
        return bound;
    }
    if (neighbor == GetRouter())
    {
        return m_host->GetRouter()->linkAddress;
    }
    return m_link->DeriveLinkAddress(neighbor);
}

} // namespace ns3
