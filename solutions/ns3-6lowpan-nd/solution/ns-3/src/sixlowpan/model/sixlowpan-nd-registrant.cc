#include "sixlowpan-nd-registrant.h"

#include "ns3/log.h"

#include <cmath>

namespace ns3::sixlowpan
{

NS_LOG_COMPONENT_DEFINE("SixLowPanNdRegistrant");

namespace
{

constexpr uint32_t MAX_UNICAST_SOLICIT = 3;
constexpr double RETRANS_TIMER_S = 1;
constexpr double REACHABLE_TIME_S = 60;
// A router in a tree must notice a lost router even when it has nothing to send.
constexpr double KEEPALIVE_S = 85;
constexpr double REFUSED_ADDRESS_WAIT_S = 60;

} // namespace

Registrant::Registrant(NdLink& link, Events events)
    : m_link(link),
      m_events(std::move(events)),
      m_linkLocal(link.GetLinkLocal())
{
}

void
Registrant::Attach(const DefaultRouter& router, Time delay)
{
    m_router = router;
    m_answered = Now();
    if (router.isExtended)
    {
        m_entries[m_linkLocal] = {};
    }
    for (auto& [address, entry] : m_entries)
    {
        entry = {Now() + delay, Time()};
    }
    Restart();
}

void
Registrant::Detach()
{
    m_router.reset();
    m_entries.erase(m_linkLocal);
    Restart();
}

void
Registrant::DeregisterAll()
{
    // The link-local address is the source of the others' requests, so it goes last.
    for (const auto& [address, entry] : m_entries)
    {
        if (address != m_linkLocal)
        {
            Deregister(address);
        }
    }
    Deregister(m_linkLocal);
}

void
Registrant::Add(Ipv6Address address)
{
    if (address != m_linkLocal && !m_entries.count(address))
    {
        // A new prefix reaches every neighbor in the same instant.
        m_entries[address].due = Now() + m_link.Draw(Time(), Seconds(1));
        m_link.SetUsable(address, false);
        Plan();
    }
}

void
Registrant::Remove(Ipv6Address address)
{
    Deregister(address);
    m_entries.erase(address);
    if (m_pending == address)
    {
        m_pending.reset();
    }
    Plan();
}

void
Registrant::Receive(const NdMessage& na)
{
    const auto address = Match(na);
    if (!address)
    {
        return;
    }
    const Registration& answer = *na.registration;
    NS_LOG_INFO(*address << " has status " << +static_cast<uint8_t>(answer.status));
    m_answered = Now();
    if (m_pending == address)
    {
        m_pending.reset();
    }
    if (answer.status == Status::SUCCESS)
    {
        const Time lifetime = Minutes(answer.lifetimeMinutes);
        Time renewal = m_link.Draw(lifetime * 0.52, lifetime * 0.7);
        if (m_link.settings.m_buildsRoutes && address == m_linkLocal)
        {
            renewal = std::min(renewal, m_link.Stretch(Seconds(KEEPALIVE_S)));
        }
        m_entries[*address] = {Now() + renewal, Now() + lifetime};
        m_link.SetUsable(*address, true);
        m_events.accepted(*address);
    }
    else
    {
        HandleError(*address, answer.status);
    }
    Plan();
    m_link.settings.m_resultTrace(*address, static_cast<uint8_t>(answer.status));
}

void
Registrant::NotifyRouterUsed()
{
    if (Now() - m_answered >= Seconds(REACHABLE_TIME_S))
    {
        Probe();
    }
}

void
Registrant::Probe()
{
    // From the end, where the link-local address is, since its renewal goes no further.
    for (auto it = m_entries.rbegin(); it != m_entries.rend(); ++it)
    {
        if (!it->second.expires.IsZero())
        {
            it->second.due = Now();
            Plan();
            return;
        }
    }
}

void
Registrant::Extend(Time until)
{
    m_neededUntil = until;
    for (auto& [address, entry] : m_entries)
    {
        if (m_pending == address || (!entry.expires.IsZero() && entry.expires < until))
        {
            entry.due = Now();
        }
    }
    // A request that is out may be for too short a time.
    Restart();
}

void
Registrant::Restart()
{
    m_pending.reset();
    Plan();
}

void
Registrant::Plan()
{
    if (m_pending)
    {
        return;
    }
    m_alarm.Cancel();
    if (!m_router || m_link.asleep || m_entries.empty())
    {
        return;
    }
    auto next = m_entries.find(m_linkLocal);
    if (next == m_entries.end() || next->second.expires > Now())
    {
        next = std::min_element(m_entries.begin(), m_entries.end(), [](auto& a, auto& b) {
            return a.second.due < b.second.due;
        });
    }
    m_alarm.Set(next->second.due - Now(), [this, address = next->first] {
        m_pending = address;
        Transmit(MakeRequest(address, ChooseLifetimeMinutes()), 0);
    });
}

void
Registrant::Transmit(const NdMessage& ns, uint32_t sentBefore)
{
    if (sentBefore == MAX_UNICAST_SOLICIT)
    {
        m_events.unanswered();
        return;
    }
    m_alarm.Set(m_link.Stretch(Seconds(RETRANS_TIMER_S * (1 << sentBefore))),
                [this, ns, sentBefore] { Transmit(ns, sentBefore + 1); });
    m_link.Send(ns, m_router->linkAddress);
}

NdMessage
Registrant::MakeRequest(Ipv6Address address, uint16_t lifetimeMinutes)
{
    const auto [latest, isFirst] = m_tids.try_emplace(address, FIRST_TID);
    if (!isFirst)
    {
        latest->second = NextTid(latest->second);
    }
    // An RFC 6775 router registers the source, and answers only for a target of its own.
    NdMessage ns(NdMessage::NS, m_router->isExtended ? m_linkLocal : address, m_router->address);
    ns.target = m_router->isExtended ? address : m_router->address;
    ns.linkAddress = m_link.GetLinkAddress();
    Registration& request = ns.registration.emplace();
    request.flags = Registration::WANTS_ROUTING;
    request.tid = latest->second;
    request.lifetimeMinutes = lifetimeMinutes;
    request.rovr = MakeRovr();
    return ns;
}

uint16_t
Registrant::ChooseLifetimeMinutes() const
{
    const Time wanted = std::max(m_link.settings.m_registrationLifetime, m_neededUntil - Now());
    return std::min<int64_t>((wanted.GetMilliSeconds() + 59999) / 60000, UINT16_MAX);
}

Bytes
Registrant::MakeRovr() const
{
    // The EUI-64 alone makes it unique, and the same after a reboot.
    Bytes rovr = GetEui64(m_linkLocal);
    rovr.resize(m_router->isExtended ? m_link.settings.m_rovrLength : EUI64_SIZE);
    return rovr;
}

void
Registrant::Deregister(Ipv6Address address)
{
    const auto entry = m_entries.find(address);
    if (m_router && !m_link.asleep && entry != m_entries.end() &&
        (m_pending == address || entry->second.expires > Now()))
    {
        m_link.Send(MakeRequest(address, 0), m_router->linkAddress);
    }
}

std::optional<Ipv6Address>
Registrant::Match(const NdMessage& na) const
{
    const auto& answer = na.registration;
    if (!m_router || na.source != m_router->address || !answer || answer->rovr != MakeRovr())
    {
        return std::nullopt;
    }
    const bool isSuccess = answer->status == Status::SUCCESS;
    if (isSuccess && answer->lifetimeMinutes == 0)
    {
        return std::nullopt;
    }
    if (!m_router->isExtended)
    {
        return !isSuccess || m_pending == na.destination ? m_pending : std::nullopt;
    }
    const auto entry = m_entries.find(na.target);
    const bool isAwaited = m_pending == na.target || (!isSuccess && entry != m_entries.end() &&
                                                      entry->second.expires > Now());
    return isAwaited && answer->tid == m_tids.at(na.target) ? std::optional(na.target)
                                                            : std::nullopt;
}

void
Registrant::HandleError(Ipv6Address address, Status status)
{
    Entry& entry = m_entries.at(address);
    entry = {Now() + m_link.Stretch(Seconds(RETRANS_TIMER_S)), Time()};
    const bool isGlobal = address != m_linkLocal;
    if (status == Status::MOVED || status == Status::REMOVED)
    {
        return;
    }
    if (isGlobal && status == Status::DUPLICATE_ADDRESS)
    {
        m_events.duplicate(address);
    }
    else if (isGlobal && status == Status::INVALID_SOURCE_ADDRESS && m_router->isExtended)
    {
        m_entries[m_linkLocal] = {Now(), Time()};
    }
    else if (isGlobal &&
             (status == Status::TOPOLOGICALLY_INCORRECT || status == Status::REGISTRY_SATURATED))
    {
        entry.due = Now() + m_link.Stretch(Seconds(REFUSED_ADDRESS_WAIT_S));
        m_link.SetUsable(address, false);
    }
    else
    {
        m_events.refused();
    }
}

} // namespace ns3::sixlowpan
