#ifndef SIXLOWPAN_ND_REGISTRY_H
#define SIXLOWPAN_ND_REGISTRY_H

#include "sixlowpan-nd-information.h"

namespace ns3::sixlowpan
{

/**
 * \ingroup sixlowpan
 * \brief A border router's table of every global address in its network (\RFC{8505}, section 5.7).
 */
class Registry
{
  public:
    /// `tellSelf` takes the DACs for which the border router is itself the reporting router.
    Registry(NdLink& link,
             const Information& information,
             std::function<void(const NdMessage&)> tellSelf);

    /// Judge a DAR and apply it. \return the DAC
    NdMessage Receive(const NdMessage& dar);
    /// Judge a request and apply it. `router` reported it, unless it is a neighbor's own.
    Status Register(Ipv6Address address,
                    const Registration& request,
                    std::optional<Ipv6Address> router);

  private:
    /// Who has an address.
    struct Entry
    {
        Registration registration;         //!< The latest that was accepted.
        std::optional<Ipv6Address> router; //!< Who reported that.
        Alarm expiry;                      //!< When the address is free again.
    };

    /// Tell a router that the address is now registered elsewhere.
    void TellMoved(Ipv6Address address, Registration request, std::optional<Ipv6Address> router);

    NdLink& m_link;                                   //!< The interface.
    const Information& m_information;                 //!< The border router's prefixes.
    std::function<void(const NdMessage&)> m_tellSelf; //!< The way to its own bindings.
    std::map<Ipv6Address, Entry> m_entries;           //!< By address.
};

} // namespace ns3::sixlowpan

#endif /* SIXLOWPAN_ND_REGISTRY_H */
