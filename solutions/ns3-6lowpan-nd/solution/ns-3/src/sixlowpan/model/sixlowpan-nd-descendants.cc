#include "sixlowpan-nd-descendants.h"

namespace ns3::sixlowpan
{

Descendants::Descendants(Registrar& registrar)
    : m_registrar(registrar)
{
}

void
Descendants::Learn(const NdMessage& dac)
{
    const Registration& confirmed = *dac.registration;
    const auto nextHop = FindNextHop(dac.destination);
    if (nextHop && confirmed.status == Status::SUCCESS && confirmed.lifetimeMinutes > 0)
    {
        // A neighbor that has moved further down, and kept its TID, is told of by nothing else.
        m_registrar.Remove(dac.target);
        Route& route = m_routes[dac.target];
        route.nextHop = *nextHop;
        route.expiry.Set(Minutes(confirmed.lifetimeMinutes),
                         [this, address = dac.target] { m_routes.erase(address); });
    }
}

std::optional<Ipv6Address>
Descendants::FindNextHop(Ipv6Address address) const
{
    if (m_registrar.Find(address))
    {
        return address;
    }
    const auto route = m_routes.find(address);
    return route == m_routes.end() ? std::nullopt : std::optional(route->second.nextHop);
}

} // namespace ns3::sixlowpan
