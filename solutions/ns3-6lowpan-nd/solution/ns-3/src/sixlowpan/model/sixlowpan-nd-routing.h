#ifndef SIXLOWPAN_ND_ROUTING_H
#define SIXLOWPAN_ND_ROUTING_H

#include "sixlowpan-nd-protocol.h"

#include "ns3/ipv6-list-routing.h"

#include <map>

namespace ns3
{

/**
 * \ingroup sixlowpan
 * \brief Adds bindings and the default router to a node's routes, and tells neighbor discovery
 * what happens to its interface.
 *
 * It takes over the node's routing protocols. It is a list so that the helpers still find them.
 * Bindings are not entered as static routes, which are searched one by one.
 */
class SixLowPanNdRouting : public Ipv6ListRouting
{
  public:
    /// \return the object TypeId
    static TypeId GetTypeId();

    /// Serve one more interface of a node.
    static void Attach(Ptr<Ipv6> ipv6, uint32_t interface, Ptr<SixLowPanNdProtocol> protocol);

    Ptr<Ipv6Route> RouteOutput(Ptr<Packet> packet,
                               const Ipv6Header& header,
                               Ptr<NetDevice> oif,
                               Socket::SocketErrno& sockerr) override;
    bool RouteInput(Ptr<const Packet> packet,
                    const Ipv6Header& header,
                    Ptr<const NetDevice> idev,
                    UnicastForwardCallback ucb,
                    MulticastForwardCallback mcb,
                    LocalDeliverCallback lcb,
                    ErrorCallback ecb) override;
    void NotifyInterfaceUp(uint32_t interface) override;
    void NotifyInterfaceDown(uint32_t interface) override;
    void NotifyAddAddress(uint32_t interface, Ipv6InterfaceAddress address) override;
    void NotifyRemoveAddress(uint32_t interface, Ipv6InterfaceAddress address) override;
    void SetIpv6(Ptr<Ipv6> ipv6) override;

  protected:
    void DoDispose() override;

  private:
    /// \return the neighbor discovery of an interface, if it has 6LoWPAN's
    Ptr<SixLowPanNdProtocol> GetProtocol(uint32_t interface) const;
    /// \return the neighbor discovery of a route's interface, if it has 6LoWPAN's
    Ptr<SixLowPanNdProtocol> GetProtocol(Ptr<Ipv6Route> route) const;
    /// \return the best of the other protocols' `found`, a binding and the default router,
    /// which is out of the question for a packet that `isDown` on its way through a tree
    Ptr<Ipv6Route> Choose(Ptr<Ipv6Route> found,
                          Ipv6Address destination,
                          Ptr<NetDevice> oif,
                          bool isDown) const;

    Ptr<Ipv6> m_stack;                                        //!< The node's IPv6.
    std::map<uint32_t, Ptr<SixLowPanNdProtocol>> m_protocols; //!< By interface.
};

} // namespace ns3

#endif /* SIXLOWPAN_ND_ROUTING_H */
