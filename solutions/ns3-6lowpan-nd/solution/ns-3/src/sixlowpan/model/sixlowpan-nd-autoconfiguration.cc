#include "sixlowpan-nd-autoconfiguration.h"

namespace ns3::sixlowpan
{

Autoconfiguration::Autoconfiguration(NdLink& link)
    : m_link(link)
{
}

Autoconfiguration::~Autoconfiguration()
{
    for (const auto& [id, expiry] : m_contexts)
    {
        m_link.device->RemoveContext(id);
    }
}

void
Autoconfiguration::Apply(const NdMessage& ra)
{
    for (const auto& context : ra.contexts)
    {
        ApplyContext(context, Seconds(2 * ra.routerLifetimeSeconds));
    }
    for (const auto& prefix : ra.prefixes)
    {
        ApplyPrefix(prefix);
    }
}

void
Autoconfiguration::Abandon(Ipv6Address address)
{
    m_duplicates.insert(address);
    m_addresses.erase(address);
    m_link.ipv6->RemoveAddress(m_link.interface, address);
}

void
Autoconfiguration::ApplyPrefix(const PrefixOption& prefix)
{
    const Ipv6Address address = m_link.FormAddress(prefix.subnet.base);
    if (!prefix.autonomous || prefix.subnet.length != 64 || m_duplicates.count(address))
    {
        return;
    }
    if (prefix.validSeconds > 0)
    {
        m_link.AddAddress(address);
    }
    // FOREVER is 136 years, which no simulation outlasts.
    m_addresses[address].Set(Seconds(prefix.validSeconds), [this, address] {
        m_addresses.erase(address);
        m_link.ipv6->RemoveAddress(m_link.interface, address);
    });
}

void
Autoconfiguration::ApplyContext(const ContextOption& context, Time holdTime)
{
    const Time lifetime = Minutes(context.validMinutes);
    InstallContext(m_link.device, context, lifetime.IsZero() ? lifetime : lifetime + holdTime);
    m_contexts[context.id].Set(lifetime,
                               [this, id = context.id] { m_link.device->InvalidateContext(id); });
}

void
InstallContext(Ptr<SixLowPanNetDevice> device, const ContextOption& context, Time lifetime)
{
    uint8_t bytes[16];
    context.subnet.base.GetBytes(bytes);
    const Ipv6Prefix prefix(bytes, context.subnet.length);
    device->AddContext(context.id, prefix, context.compress, lifetime);
}

} // namespace ns3::sixlowpan
