#ifndef SIXLOWPAN_ND_LINK_H
#define SIXLOWPAN_ND_LINK_H

#include "sixlowpan-nd-message.h"
#include "sixlowpan-net-device.h"

#include "ns3/ipv6-l3-protocol.h"
#include "ns3/random-variable-stream.h"
#include "ns3/traced-callback.h"

namespace ns3::sixlowpan
{

/// The attributes and trace sources of a SixLowPanNdProtocol, which its parts share.
struct NdSettings
{
    Time m_registrationLifetime; //!< What a node asks for.
    uint8_t m_rovrLength;        //!< In bytes.
    uint32_t m_maxBindings;      //!< At a router.
    uint32_t m_maxRegistrations; //!< At a border router.
    Time m_routerLifetime;       //!< In a router's RAs.
    Time m_prefixLifetime;       //!< In a border router's RAs.
    Time m_contextLifetime;      //!< In a border router's RAs.
    bool m_buildsRoutes;         //!< Whether a router does without a routing protocol.

    TracedCallback<Ipv6Address, uint8_t> m_resultTrace; //!< A node has an answer.
    TracedCallback<Ipv6Address> m_bindingUpdatedTrace;  //!< A router accepts a request.
    TracedCallback<Ipv6Address> m_bindingRemovedTrace;  //!< A binding ends.
};

/**
 * \ingroup sixlowpan
 * \brief The interface on which neighbor discovery runs: its addresses, and how to send on it.
 */
class NdLink
{
  public:
    /// The device must have its IPv6 interface.
    NdLink(Ptr<SixLowPanNetDevice> device,
           const NdSettings& settings,
           Ptr<UniformRandomVariable> random);

    /// \return the node's link-local address
    Ipv6Address GetLinkLocal() const;
    /// \return the node's link-layer address, as an option holds it
    Bytes GetLinkAddress() const;
    /// \return the node's address in a /64 prefix
    Ipv6Address FormAddress(Ipv6Address prefix) const;
    /// \return the addresses on the interface, accepted or not
    std::vector<Ipv6Address> GetAddresses() const;
    /// \return whether the address is on the interface, and may be sent from
    bool IsUsable(Ipv6Address address) const;
    /// \return a usable global address, if possible in the destination's prefix
    std::optional<Ipv6Address> SelectSource(Ipv6Address destination) const;
    /// Put an address on the interface, not yet usable, and with no on-link route.
    void AddAddress(Ipv6Address address);
    /// Say whether an address may be sent from.
    void SetUsable(Ipv6Address address, bool usable);

    /// \return the link-layer address in a message, if it has one of this link's kind
    std::optional<Address> GetSender(const NdMessage& message) const;
    /// \return the link-layer address from which a link-local address was formed
    std::optional<Address> DeriveLinkAddress(Ipv6Address linkLocal) const;

    /// Send to a neighbor, whatever the routing table and the bindings say.
    void Send(const NdMessage& message, const Address& neighbor);
    /// Send to the multicast group that is the message's destination.
    void Multicast(const NdMessage& message);
    /// Send a Duplicate Address message, by way of the routing table.
    void Route(const NdMessage& message);

    /// \return a random time between the two
    Time Draw(Time least, Time most);
    /// \return a little more than the time, so that nodes which collided do not collide again
    Time Stretch(Time wait);

    const NdSettings& settings;           //!< Those of the protocol.
    const Ptr<SixLowPanNetDevice> device; //!< Under the interface.
    const Ptr<Ipv6L3Protocol> ipv6;       //!< The node's.
    const uint32_t interface;             //!< The interface's index.
    bool asleep{false};                   //!< Whether the radio is off.
    Time nextMulticastRaAllowed;          //!< Kept here, since it outlasts an Advertiser.

  private:
    Ptr<UniformRandomVariable> m_random; //!< For every delay.
};

/// \return the EUI-64 behind an address's interface ID (\RFC{4291}, appendix A)
Bytes GetEui64(Ipv6Address address);
/// \return the link-local address of an EUI-64
Ipv6Address MakeLinkLocal(const Bytes& eui64);

} // namespace ns3::sixlowpan

#endif /* SIXLOWPAN_ND_LINK_H */
