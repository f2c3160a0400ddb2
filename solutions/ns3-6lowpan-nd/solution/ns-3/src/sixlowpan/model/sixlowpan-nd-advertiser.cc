#include "sixlowpan-nd-advertiser.h"

namespace ns3::sixlowpan
{

namespace
{

constexpr uint32_t MAX_RTR_ADVERTISEMENTS = 3;
constexpr double MIN_DELAY_BETWEEN_RAS_S = 10;
constexpr double MAX_RA_DELAY_TIME_S = 2;
constexpr double MIN_RTR_ADV_INTERVAL_S = 200;
constexpr double MAX_RTR_ADV_INTERVAL_S = 600;

} // namespace

Advertiser::Advertiser(NdLink& link, const Information& information, uint8_t capabilities)
    : m_link(link),
      m_information(information),
      m_capabilities(capabilities)
{
    AnnounceNews();
}

void
Advertiser::Receive(const NdMessage& rs)
{
    const auto sender = m_link.GetSender(rs);
    if (!sender)
    {
        return;
    }
    const auto asker = std::pair(rs.source, *sender);
    if (const auto [answer, isNew] = m_answers.try_emplace(asker); isNew)
    {
        answer->second.Set(m_link.Draw(Time(), Seconds(MAX_RA_DELAY_TIME_S)), [this, asker] {
            m_answers.erase(asker);
            Advertise(asker.first, asker.second, m_link.settings.m_routerLifetime);
        });
    }
}

void
Advertiser::AnnounceNews()
{
    // Routers that heard the same RA must not pass it on together. Nobody is ahead of a border
    // router, and its first RA saves the nodes that started with it their RSs.
    const Time spread = Seconds(m_capabilities & BORDER_ROUTER ? 0 : MAX_RA_DELAY_TIME_S);
    m_multicast.Set(std::max(m_link.Draw(Time(), spread), m_link.nextMulticastRaAllowed - Now()),
                    [this] { Multicast(MAX_RTR_ADVERTISEMENTS - 1); });
}

void
Advertiser::Multicast(uint32_t repeatsLeft)
{
    const Time wait = repeatsLeft > 0 ? m_link.Stretch(Seconds(MIN_DELAY_BETWEEN_RAS_S))
                                      : m_link.Draw(Seconds(MIN_RTR_ADV_INTERVAL_S),
                                                    Seconds(MAX_RTR_ADV_INTERVAL_S));
    m_multicast.Set(wait,
                    [this, repeatsLeft] { Multicast(repeatsLeft > 0 ? repeatsLeft - 1 : 0); });
    AdvertiseToAll(m_link.settings.m_routerLifetime);
}

void
Advertiser::SendFinalRa(Ipv6Address neighbor, const Address& linkAddress)
{
    Advertise(neighbor, linkAddress, Time());
}

void
Advertiser::MulticastFinalRa()
{
    AdvertiseToAll(Time());
    AnnounceNews();
}

void
Advertiser::AdvertiseToAll(Time lifetime)
{
    m_link.nextMulticastRaAllowed = Now() + Seconds(MIN_DELAY_BETWEEN_RAS_S);
    const Ipv6Address allNodes = Ipv6Address::GetAllNodesMulticast();
    Advertise(allNodes, m_link.device->GetMulticast(allNodes), lifetime);
}

void
Advertiser::Advertise(Ipv6Address destination, const Address& neighbor, Time lifetime)
{
    for (const auto& announcement : m_information.GetAnnouncements())
    {
        NdMessage ra(NdMessage::RA, m_link.GetLinkLocal(), destination);
        ra.routerLifetimeSeconds = Div(lifetime, Seconds(1));
        ra.linkAddress = m_link.GetLinkAddress();
        ra.capabilities = m_capabilities | (announcement.isExtended ? EXTENDED_DAD : 0);
        ra.borderRouter = announcement.borderRouter;
        ra.prefixes = announcement.prefixes;
        ra.contexts = announcement.contexts;
        m_link.Send(ra, neighbor);
    }
}

} // namespace ns3::sixlowpan
