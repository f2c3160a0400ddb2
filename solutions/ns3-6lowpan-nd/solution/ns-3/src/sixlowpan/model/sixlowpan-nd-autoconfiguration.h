#ifndef SIXLOWPAN_ND_AUTOCONFIGURATION_H
#define SIXLOWPAN_ND_AUTOCONFIGURATION_H

#include "sixlowpan-nd-alarm.h"
#include "sixlowpan-nd-link.h"

#include <map>
#include <set>

namespace ns3::sixlowpan
{

/**
 * \ingroup sixlowpan
 * \brief The addresses and contexts that a node has from RAs, for as long as they are valid.
 */
class Autoconfiguration
{
  public:
    /// Starts with nothing.
    explicit Autoconfiguration(NdLink& link);
    /// Takes its contexts out of the device.
    ~Autoconfiguration();

    /// Apply the prefixes and the contexts of an RA.
    void Apply(const NdMessage& ra);
    /// Give up an address for good, since another node has it.
    void Abandon(Ipv6Address address);

  private:
    /// Form the address, or give it a new lifetime.
    void ApplyPrefix(const PrefixOption& prefix);
    /// After its lifetime a context is kept for `holdTime`, to decompress with.
    void ApplyContext(const ContextOption& context, Time holdTime);

    NdLink& m_link;                           //!< The interface.
    std::map<Ipv6Address, Alarm> m_addresses; //!< Each with its expiry.
    std::map<uint8_t, Alarm> m_contexts;      //!< Each CID with the end of its use for compression.
    std::set<Ipv6Address> m_duplicates;       //!< Addresses not to form again.
};

/// Put a context into a device's table. A lifetime of zero takes it out.
void InstallContext(Ptr<SixLowPanNetDevice> device, const ContextOption& context, Time lifetime);

} // namespace ns3::sixlowpan

#endif /* SIXLOWPAN_ND_AUTOCONFIGURATION_H */
