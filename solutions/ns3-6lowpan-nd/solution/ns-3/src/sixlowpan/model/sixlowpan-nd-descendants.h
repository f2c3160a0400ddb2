#ifndef SIXLOWPAN_ND_DESCENDANTS_H
#define SIXLOWPAN_ND_DESCENDANTS_H

#include "sixlowpan-nd-registrar.h"

namespace ns3::sixlowpan
{

/**
 * \ingroup sixlowpan
 * \brief With BuildRoutes, the way from a router to each address below it in the tree.
 *
 * A DAC that confirms an address travels from the border router to the address's router, so each
 * router on its way sends the address's packets after it. An outdated route is left to expire:
 * packets go down only from the border router, along the newest path.
 */
class Descendants
{
  public:
    /// Starts with the router's bindings alone.
    explicit Descendants(Registrar& registrar);

    /// Take a DAC that is on its way down.
    void Learn(const NdMessage& dac);
    /// \return the bound address of the neighbor that leads to an address, or is it
    std::optional<Ipv6Address> FindNextHop(Ipv6Address address) const;

  private:
    /// The way to one address.
    struct Route
    {
        Ipv6Address nextHop; //!< A neighbor's address.
        Alarm expiry;        //!< With the registration.
    };

    Registrar& m_registrar;                //!< Has the neighbors.
    std::map<Ipv6Address, Route> m_routes; //!< By address.
};

} // namespace ns3::sixlowpan

#endif /* SIXLOWPAN_ND_DESCENDANTS_H */
