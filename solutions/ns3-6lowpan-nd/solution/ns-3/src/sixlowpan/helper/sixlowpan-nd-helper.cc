// The members of SixLowPanHelper that set up neighbor discovery.

#include "sixlowpan-helper.h"

#include "ns3/abort.h"
#include "ns3/node.h"
#include "ns3/sixlowpan-nd-protocol.h"

namespace ns3
{

namespace
{

Ipv6InterfaceContainer
InstallNd(const ObjectFactory& factory, NetDeviceContainer c, SixLowPanNdProtocol::Role role)
{
    Ipv6InterfaceContainer interfaces;
    for (auto it = c.Begin(); it != c.End(); ++it)
    {
        const auto device = DynamicCast<SixLowPanNetDevice>(*it);
        NS_ABORT_MSG_UNLESS(device, "6LoWPAN-ND needs the devices that Install returns");
        const uint32_t interface = factory.Create<SixLowPanNdProtocol>()->Install(device, role);
        interfaces.Add(device->GetNode()->GetObject<Ipv6>(), interface);
    }
    return interfaces;
}

Ptr<SixLowPanNdProtocol>
RequireNd(Ptr<NetDevice> device)
{
    const auto protocol = DynamicCast<SixLowPanNdProtocol>(SixLowPanHelper::GetNdProtocol(device));
    NS_ABORT_MSG_UNLESS(protocol, "6LoWPAN-ND is not installed on this device");
    return protocol;
}

} // namespace

void
SixLowPanHelper::SetNdAttribute(std::string name, const AttributeValue& value)
{
    m_ndFactory.Set(name, value);
}

Ipv6InterfaceContainer
SixLowPanHelper::InstallSixLowPanNdNode(NetDeviceContainer c)
{
    return InstallNd(m_ndFactory, c, SixLowPanNdProtocol::HOST);
}

Ipv6InterfaceContainer
SixLowPanHelper::InstallSixLowPanNdRouter(NetDeviceContainer c)
{
    return InstallNd(m_ndFactory, c, SixLowPanNdProtocol::ROUTER);
}

Ipv6InterfaceContainer
SixLowPanHelper::InstallSixLowPanNdBorderRouter(NetDeviceContainer c, Ipv6Address prefix)
{
    const auto interfaces = InstallNd(m_ndFactory, c, SixLowPanNdProtocol::BORDER_ROUTER);
    uint8_t bytes[16];
    prefix.CombinePrefix(Ipv6Prefix(64)).GetBytes(bytes);
    for (auto it = c.Begin(); it != c.End(); ++it)
    {
        SetAdvertisedPrefix(*it, Ipv6Prefix(bytes, 64));
    }
    return interfaces;
}

void
SixLowPanHelper::SetAdvertisedPrefix(Ptr<NetDevice> borderRouter, Ipv6Prefix prefix)
{
    RequireNd(borderRouter)->AddPrefix(prefix);
}

void
SixLowPanHelper::AddAdvertisedContext(Ptr<NetDevice> borderRouter, Ipv6Prefix context)
{
    RequireNd(borderRouter)->AddContext(context);
}

void
SixLowPanHelper::RemoveAdvertisedContext(Ptr<NetDevice> borderRouter, Ipv6Prefix context)
{
    RequireNd(borderRouter)->RemoveContext(context);
}

void
SixLowPanHelper::Sleep(Ptr<NetDevice> host, Time duration)
{
    RequireNd(host)->Sleep(duration);
}

Ptr<Object>
SixLowPanHelper::GetNdProtocol(Ptr<NetDevice> device)
{
    const auto ipv6 = device->GetNode()->GetObject<Ipv6>();
    if (!ipv6)
    {
        return nullptr;
    }
    return DynamicCast<SixLowPanNdProtocol>(
        ipv6->GetProtocol(Icmpv6L4Protocol::PROT_NUMBER, ipv6->GetInterfaceForDevice(device)));
}

void
SixLowPanHelper::PrintBindingTable(Ptr<Node> node, Ptr<OutputStreamWrapper> stream)
{
    for (uint32_t i = 0; i < node->GetNDevices(); i++)
    {
        if (const auto nd = DynamicCast<SixLowPanNdProtocol>(GetNdProtocol(node->GetDevice(i))))
        {
            nd->PrintBindingTable(*stream->GetStream());
        }
    }
}

} // namespace ns3
