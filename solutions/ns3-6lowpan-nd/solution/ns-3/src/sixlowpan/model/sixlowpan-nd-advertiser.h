#ifndef SIXLOWPAN_ND_ADVERTISER_H
#define SIXLOWPAN_ND_ADVERTISER_H

#include "sixlowpan-nd-information.h"

namespace ns3::sixlowpan
{

/**
 * \ingroup sixlowpan
 * \brief Sends a router's RAs: on request, now and then, and when there is news.
 */
class Advertiser
{
  public:
    /// Starts with news.
    Advertiser(NdLink& link, const Information& information, uint8_t capabilities);

    /// Answer an RS.
    void Receive(const NdMessage& rs);
    /// Multicast a few RAs soon.
    void AnnounceNews();
    /// Make a neighbor leave this router, with a Router Lifetime of zero.
    void SendFinalRa(Ipv6Address neighbor, const Address& linkAddress);
    /// Make every neighbor leave, and offer to be their router again as soon as that is allowed.
    void MulticastFinalRa();

  private:
    /// Multicast now, and plan the next time.
    void Multicast(uint32_t repeatsLeft);
    /// Multicast now.
    void AdvertiseToAll(Time lifetime);
    /// Send one RA for each border router.
    void Advertise(Ipv6Address destination, const Address& neighbor, Time lifetime);

    NdLink& m_link;                                             //!< The interface.
    const Information& m_information;                           //!< What to say.
    const uint8_t m_capabilities;                               //!< But for the D flag.
    Alarm m_multicast;                                          //!< The next one.
    std::map<std::pair<Ipv6Address, Address>, Alarm> m_answers; //!< Those that are still owed.
};

} // namespace ns3::sixlowpan

#endif /* SIXLOWPAN_ND_ADVERTISER_H */
