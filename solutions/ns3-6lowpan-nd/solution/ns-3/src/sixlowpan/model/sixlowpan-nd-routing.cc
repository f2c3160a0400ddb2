#include "sixlowpan-nd-routing.h"

#include "ns3/ipv6-route.h"

namespace ns3
{

NS_OBJECT_ENSURE_REGISTERED(SixLowPanNdRouting);

namespace
{

bool
IsGlobalUnicast(Ipv6Address address)
{
    return !address.IsLinkLocal() && !address.IsMulticast();
}

Ptr<Ipv6Route>
MakeRoute(Ipv6Address destination, Ipv6Address gateway, Ptr<NetDevice> device)
{
    auto route = Create<Ipv6Route>();
    route->SetDestination(destination);
    route->SetGateway(gateway);
    route->SetOutputDevice(device);
    return route;
}

} // namespace

TypeId
SixLowPanNdRouting::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::SixLowPanNdRouting").SetParent<Ipv6ListRouting>().SetGroupName("SixLowPan");
    return tid;
}

void
SixLowPanNdRouting::Attach(Ptr<Ipv6> ipv6, uint32_t interface, Ptr<SixLowPanNdProtocol> protocol)
{
    Ptr<Ipv6RoutingProtocol> present = ipv6->GetRoutingProtocol();
    auto routing = DynamicCast<SixLowPanNdRouting>(present);
    if (!routing)
    {
        routing = CreateObject<SixLowPanNdRouting>();
        if (const auto list = DynamicCast<Ipv6ListRouting>(present))
        {
            for (uint32_t i = 0; i < list->GetNRoutingProtocols(); i++)
            {
                int16_t priority;
                const auto listed = list->GetRoutingProtocol(i, priority);
                routing->AddRoutingProtocol(listed, priority);
            }
        }
        else
        {
            routing->AddRoutingProtocol(present, 0);
        }
        ipv6->SetRoutingProtocol(routing);
    }
    routing->m_protocols[interface] = protocol;
}

void
SixLowPanNdRouting::SetIpv6(Ptr<Ipv6> ipv6)
{
    // The listed protocols have it already, and assert if they are told twice.
    m_stack = ipv6;
}

void
SixLowPanNdRouting::DoDispose()
{
    for (const auto& [interface, protocol] : m_protocols)
    {
        protocol->Dispose();
    }
    m_protocols.clear();
    m_stack = nullptr;
    Ipv6ListRouting::DoDispose();
}

Ptr<Ipv6Route>
SixLowPanNdRouting::RouteOutput(Ptr<Packet> packet,
                                const Ipv6Header& header,
                                Ptr<NetDevice> oif,
                                Socket::SocketErrno& sockerr)
{
    const Ipv6Address destination = header.GetDestination();
    Ptr<Ipv6Route> route =
        Choose(Ipv6ListRouting::RouteOutput(packet, header, oif, sockerr), destination, oif, false);
    if (const auto protocol = GetProtocol(route))
    {
        // Static routing takes the gateway's scope, and knows nothing of registration.
        const auto source = IsGlobalUnicast(destination)
                                ? protocol->m_link->SelectSource(destination)
                                : route->GetSource();
        if (source && !protocol->m_link->asleep)
        {
            route->SetSource(*source);
        }
        else
        {
            route = nullptr;
        }
    }
    sockerr = route ? Socket::ERROR_NOTERROR : Socket::ERROR_NOROUTETOHOST;
    return route;
}

bool
SixLowPanNdRouting::RouteInput(Ptr<const Packet> packet,
                               const Ipv6Header& header,
                               Ptr<const NetDevice> idev,
                               UnicastForwardCallback ucb,
                               MulticastForwardCallback mcb,
                               LocalDeliverCallback lcb,
                               ErrorCallback ecb)
{
    const uint32_t interface = m_stack->GetInterfaceForDevice(idev);
    const Ipv6Address destination = header.GetDestination();
    const auto arrival = GetProtocol(interface);
    if (!destination.IsMulticast() &&
        (!m_stack->IsForwarding(interface) || destination.IsLinkLocal()))
    {
        return false;
    }
    Ptr<Ipv6Route> found;
    const UnicastForwardCallback keep(
        [&found](Ptr<const NetDevice>, Ptr<Ipv6Route> route, Ptr<const Packet>, const Ipv6Header&) {
            found = route;
        });
    bool isHandled = false;
    for (uint32_t i = 0; i < GetNRoutingProtocols() && !isHandled; i++)
    {
        int16_t priority;
        isHandled = GetRoutingProtocol(i, priority)
                        ->RouteInput(packet, header, idev, keep, mcb, lcb, ErrorCallback());
    }
    if (destination.IsMulticast() || (isHandled && !found))
    {
        return isHandled;
    }
    const auto direction = arrival ? arrival->PassOn(packet, header) : SixLowPanNdProtocol::EITHER;
    if (direction == SixLowPanNdProtocol::NOWHERE)
    {
        return false;
    }
    const auto route = Choose(found, destination, nullptr, direction == SixLowPanNdProtocol::DOWN);
    if (!route)
    {
        ecb(packet, header, Socket::ERROR_NOROUTETOHOST);
        return false;
    }
    // Forwarding uses the device only to send a Redirect, which a radio link must not have.
    ucb(arrival ? nullptr : idev, route, packet, header);
    return true;
}

void
SixLowPanNdRouting::NotifyInterfaceUp(uint32_t interface)
{
    Ipv6ListRouting::NotifyInterfaceUp(interface);
    if (const auto protocol = GetProtocol(interface))
    {
        protocol->Start();
    }
}

void
SixLowPanNdRouting::NotifyInterfaceDown(uint32_t interface)
{
    Ipv6ListRouting::NotifyInterfaceDown(interface);
    if (const auto protocol = GetProtocol(interface))
    {
        protocol->Stop();
    }
}

void
SixLowPanNdRouting::NotifyAddAddress(uint32_t interface, Ipv6InterfaceAddress address)
{
    Ipv6ListRouting::NotifyAddAddress(interface, address);
    if (const auto protocol = GetProtocol(interface))
    {
        protocol->NotifyAddAddress(address.GetAddress());
    }
}

void
SixLowPanNdRouting::NotifyRemoveAddress(uint32_t interface, Ipv6InterfaceAddress address)
{
    Ipv6ListRouting::NotifyRemoveAddress(interface, address);
    if (const auto protocol = GetProtocol(interface))
    {
        protocol->NotifyRemoveAddress(address.GetAddress());
    }
}

Ptr<SixLowPanNdProtocol>
SixLowPanNdRouting::GetProtocol(uint32_t interface) const
{
    const auto found = m_protocols.find(interface);
    return found == m_protocols.end() ? nullptr : found->second;
}

Ptr<SixLowPanNdProtocol>
SixLowPanNdRouting::GetProtocol(Ptr<Ipv6Route> route) const
{
    return route ? GetProtocol(m_stack->GetInterfaceForDevice(route->GetOutputDevice())) : nullptr;
}

Ptr<Ipv6Route>
SixLowPanNdRouting::Choose(Ptr<Ipv6Route> found,
                           Ipv6Address destination,
                           Ptr<NetDevice> oif,
                           bool isDown) const
{
    if (!IsGlobalUnicast(destination) || (found && found->GetDestination() == destination))
    {
        return found;
    }
    // No prefix is on-link (RFC 6775, section 5.6).
    Ptr<Ipv6Route> route = GetProtocol(found) && found->GetGateway().IsAny() ? nullptr : found;
    for (const auto& [interface, protocol] : m_protocols)
    {
        const Ptr<NetDevice> device = protocol->m_link->device;
        if (oif && oif != device)
        {
            continue;
        }
        if (protocol->m_link->IsUsable(destination))
        {
            return MakeRoute(destination, Ipv6Address::GetAny(), device);
        }
        const auto neighbor = protocol->FindNeighbor(destination);
        if (neighbor && (isDown || protocol->GetOwnDirection() != SixLowPanNdProtocol::UP))
        {
            return MakeRoute(destination, *neighbor, device);
        }
        if (const auto router = protocol->GetRouter(); router && !route && !isDown)
        {
            route = MakeRoute(destination, *router, device);
        }
    }
    return route;
}

} // namespace ns3
