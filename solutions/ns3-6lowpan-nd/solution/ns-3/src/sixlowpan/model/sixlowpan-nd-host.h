#ifndef SIXLOWPAN_ND_HOST_H
#define SIXLOWPAN_ND_HOST_H

#include "sixlowpan-nd-autoconfiguration.h"
#include "sixlowpan-nd-registrant.h"

namespace ns3::sixlowpan
{

/**
 * \ingroup sixlowpan
 * \brief Finds a router and keeps it (\RFC{6775}, section 5). A 6LR has one of these too.
 */
class Host
{
  public:
    /// Starts to solicit. `accepted` hears of each address that a router accepts, and `left` of
    /// each time that the node is without a router.
    Host(NdLink& link,
         uint8_t capabilities,
         std::function<void(Ipv6Address)> accepted,
         std::function<void()> left);

    /// \return the router in use
    const std::optional<DefaultRouter>& GetRouter() const;
    /// Take an RA as an offer of a router. \return whether it is from the router in use
    bool Receive(const NdMessage& ra);
    /// Get ready for the radio to be off for a while.
    void Sleep(Time duration);

    Autoconfiguration autoconfiguration; //!< What the node has from RAs.
    Registrant registrant;               //!< What it has at its router.

  private:
    /// Give up the router, and look for another.
    void Leave();
    /// Start a series of RSs after a delay, or as soon after it as is allowed.
    void SolicitIn(Time delay);
    /// Send an RS of the series.
    void Solicit(uint32_t sentBefore);
    /// Plan to ask again for what an RA has told.
    void PlanRefresh(const NdMessage& ra);

    NdLink& m_link;                             //!< The interface.
    const uint8_t m_capabilities;               //!< For its RSs.
    std::function<void()> m_left;               //!< Whom to tell.
    std::optional<DefaultRouter> m_router;      //!< The router in use.
    std::map<Ipv6Address, Time> m_avoidedUntil; //!< Routers that refused this node.
    std::map<Ipv6Address, Time> m_refreshTimes; //!< For each border router in the router's RAs.
    Time m_nextSolicitationAllowed;             //!< To keep RSs apart.
    Alarm m_solicitation;                       //!< The next RS.
    Alarm m_routerExpiry;                       //!< The end of the Router Lifetime.
    Alarm m_radio;                              //!< When it goes off or on.
};

} // namespace ns3::sixlowpan

#endif /* SIXLOWPAN_ND_HOST_H */
