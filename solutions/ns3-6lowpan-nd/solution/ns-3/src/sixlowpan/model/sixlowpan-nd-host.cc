#include "sixlowpan-nd-host.h"

#include "ns3/log.h"

namespace ns3::sixlowpan
{

NS_LOG_COMPONENT_DEFINE("SixLowPanNdHost");

namespace
{

constexpr uint32_t MAX_RTR_SOLICITATIONS = 3;
constexpr double MAX_RTR_SOLICITATION_DELAY_S = 1;
constexpr double RTR_SOLICITATION_INTERVAL_S = 10;
constexpr double SOLICITATION_WAITS_S[] = {10, 10, 20, 40, 60};
constexpr double AVOID_ROUTER_S = 60;
constexpr double SLEEP_NOTICE_S = 5;
constexpr double SLEEP_MARGIN_S = 60;
// A hundred neighbors take about half of this to register, on a channel of 250 kbit/s.
constexpr double CROWD_SPREAD_S = 3;

Time
GetShortestLifetime(const NdMessage& ra)
{
    Time shortest = Seconds(ra.routerLifetimeSeconds);
    const auto consider = [&shortest](Time lifetime) {
        shortest = lifetime.IsZero() ? shortest : std::min(shortest, lifetime);
    };
    for (const auto& prefix : ra.prefixes)
    {
        consider(Seconds(prefix.validSeconds));
    }
    for (const auto& context : ra.contexts)
    {
        consider(Minutes(context.validMinutes));
    }
    return shortest;
}

} // namespace

Host::Host(NdLink& link,
           uint8_t capabilities,
           std::function<void(Ipv6Address)> accepted,
           std::function<void()> left)
    : autoconfiguration(link),
      registrant(link,
                 {std::move(accepted),
                  [this](Ipv6Address address) { autoconfiguration.Abandon(address); },
                  [this] {
                      m_avoidedUntil[m_router->address] = Now() + Seconds(AVOID_ROUTER_S);
                      registrant.DeregisterAll();
                      Leave();
                  },
                  [this] { Leave(); }}),
      m_link(link),
      m_capabilities(capabilities),
      m_left(std::move(left))
{
    Leave();
}

const std::optional<DefaultRouter>&
Host::GetRouter() const
{
    return m_router;
}

bool
Host::Receive(const NdMessage& ra)
{
    const auto sender = m_link.GetSender(ra);
    const auto avoided = m_avoidedUntil.find(ra.source);
    const bool isOffer = sender && ra.routerLifetimeSeconds > 0 &&
                         (avoided == m_avoidedUntil.end() || avoided->second <= Now());
    if (!m_router && isOffer)
    {
        NS_LOG_INFO("Taking router " << ra.source);
        m_router = {ra.source, *sender, (ra.capabilities.value_or(0) & EXTENDED_REGISTRATION) != 0};
        // Unicast RAs are already spread out by the router.
        const Time spread = Seconds(ra.destination.IsMulticast() ? CROWD_SPREAD_S : 0);
        registrant.Attach(*m_router, m_link.Draw(Time(), spread));
    }
    if (!m_router || m_router->address != ra.source)
    {
        return false;
    }
    m_routerExpiry.Set(Seconds(ra.routerLifetimeSeconds), [this] {
        registrant.DeregisterAll();
        Leave();
    });
    PlanRefresh(ra);
    return true;
}

void
Host::Sleep(Time duration)
{
    const Time notice = Seconds(SLEEP_NOTICE_S);
    registrant.Extend(Now() + notice + duration + Seconds(SLEEP_MARGIN_S));
    m_radio.Set(notice, [this, duration] {
        m_link.asleep = true;
        registrant.Restart();
        m_radio.Set(duration, [this] {
            m_link.asleep = false;
            registrant.Restart();
            SolicitIn(m_link.Draw(Time(), Seconds(MAX_RTR_SOLICITATION_DELAY_S)));
        });
    });
}

void
Host::Leave()
{
    m_router.reset();
    m_routerExpiry.Cancel();
    m_refreshTimes.clear();
    registrant.Detach();
    m_left();
    SolicitIn(m_link.Draw(Time(), Seconds(MAX_RTR_SOLICITATION_DELAY_S)));
}

void
Host::SolicitIn(Time delay)
{
    m_solicitation.Set(std::max(delay, m_nextSolicitationAllowed - Now()), [this] { Solicit(0); });
}

void
Host::Solicit(uint32_t sentBefore)
{
    if (m_link.asleep)
    {
        return;
    }
    const size_t step = std::min<size_t>(sentBefore, std::size(SOLICITATION_WAITS_S) - 1);
    m_solicitation.Set(m_link.Stretch(Seconds(SOLICITATION_WAITS_S[step])),
                       [this, sentBefore] { Solicit(sentBefore + 1); });
    m_nextSolicitationAllowed = Now() + Seconds(RTR_SOLICITATION_INTERVAL_S);
    // The answers renew all of these, but for a border router that is gone.
    m_refreshTimes.clear();

    NdMessage rs(NdMessage::RS, m_link.GetLinkLocal(), Ipv6Address::GetAllRoutersMulticast());
    rs.linkAddress = m_link.GetLinkAddress();
    rs.capabilities = m_capabilities;
    if (m_router && sentBefore < MAX_RTR_SOLICITATIONS)
    {
        rs.destination = m_router->address;
        m_link.Send(rs, m_router->linkAddress);
    }
    else
    {
        m_link.Multicast(rs);
    }
}

void
Host::PlanRefresh(const NdMessage& ra)
{
    const Time lifetime = GetShortestLifetime(ra);
    Time& planned = m_refreshTimes[ra.borderRouter ? ra.borderRouter->address : Ipv6Address()];
    planned = Now() + m_link.Draw(lifetime * 0.52, lifetime * 0.7);
    Time first = planned;
    for (const auto& [borderRouter, time] : m_refreshTimes)
    {
        first = std::min(first, time);
    }
    SolicitIn(first - Now());
}

} // namespace ns3::sixlowpan
