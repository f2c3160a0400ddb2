#include "sixlowpan-nd-registry.h"

namespace ns3::sixlowpan
{

namespace
{

// Long enough for a node that has left one router to register with the next.
constexpr double REMOVAL_DELAY_S = 20;

} // namespace

Registry::Registry(NdLink& link,
                   const Information& information,
                   std::function<void(const NdMessage&)> tellSelf)
    : m_link(link),
      m_information(information),
      m_tellSelf(std::move(tellSelf))
{
}

NdMessage
Registry::Receive(const NdMessage& dar)
{
    NdMessage dac(NdMessage::DAC, dar.destination, dar.source);
    dac.target = dar.target;
    dac.registration = dar.registration;
    dac.registration->status = Register(dar.target, *dar.registration, dar.source);
    return dac;
}

Status
Registry::Register(Ipv6Address address,
                   const Registration& request,
                   std::optional<Ipv6Address> router)
{
    if (!m_information.FindOwner(address))
    {
        return Status::TOPOLOGICALLY_INCORRECT;
    }
    const auto held = m_entries.find(address);
    const bool isHeld = held != m_entries.end();
    if (m_link.IsUsable(address) || (isHeld && held->second.registration.rovr != request.rovr))
    {
        return Status::DUPLICATE_ADDRESS;
    }
    if (isHeld && IsStale(request.tid, held->second.registration.tid))
    {
        return Status::MOVED;
    }
    if (!isHeld && request.lifetimeMinutes == 0)
    {
        return Status::SUCCESS;
    }
    if (!isHeld && m_entries.size() >= m_link.settings.m_maxRegistrations)
    {
        return Status::REGISTRY_SATURATED;
    }
    // The same TID by way of another router is one registration with two routers, not a move.
    if (isHeld && held->second.router != router && held->second.registration.tid != request.tid)
    {
        TellMoved(address, request, held->second.router);
    }
    Entry& entry = m_entries[address];
    entry.registration = request;
    entry.router = router;
    entry.expiry.Set(request.lifetimeMinutes > 0 ? Minutes(request.lifetimeMinutes)
                                                 : Seconds(REMOVAL_DELAY_S),
                     [this, address] { m_entries.erase(address); });
    return Status::SUCCESS;
}

void
Registry::TellMoved(Ipv6Address address, Registration request, std::optional<Ipv6Address> router)
{
    const Ipv6Address self = m_information.FindOwner(address)->borderRouter.address;
    NdMessage dac(NdMessage::DAC, self, router.value_or(self));
    dac.target = address;
    request.status = Status::MOVED;
    dac.registration = request;
    if (router)
    {
        m_link.Route(dac);
    }
    else
    {
        m_tellSelf(dac);
    }
}

} // namespace ns3::sixlowpan
