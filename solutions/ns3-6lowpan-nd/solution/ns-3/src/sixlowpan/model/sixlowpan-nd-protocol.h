#ifndef SIXLOWPAN_ND_PROTOCOL_H
#define SIXLOWPAN_ND_PROTOCOL_H

#include "sixlowpan-nd-link.h"

#include "ns3/icmpv6-l4-protocol.h"

#include <memory>

namespace ns3
{

namespace sixlowpan
{
class Advertiser;
class Descendants;
class Host;
class Information;
class OwnInformation;
class Registrar;
class Registry;
class RelayedInformation;
} // namespace sixlowpan

/**
 * \ingroup sixlowpan
 * \brief Neighbor discovery for 6LoWPAN (\RFC{6775}, \RFC{8505}), as the ICMPv6 of one interface.
 *
 * It hands each message to the part that it is for. A reboot destroys the parts, and with them
 * every timer.
 */
class SixLowPanNdProtocol : public Icmpv6L4Protocol, private sixlowpan::NdSettings
{
  public:
    /// What a node is.
    enum Role
    {
        HOST,          //!< 6LN
        ROUTER,        //!< 6LR
        BORDER_ROUTER, //!< 6LBR
    };

    /// The signature of the trace source RegistrationResult.
    typedef void (*ResultTracedCallback)(Ipv6Address address, uint8_t status);
    /// The signature of the trace sources BindingUpdated and BindingRemoved.
    typedef void (*BindingTracedCallback)(Ipv6Address address);

    /// \return the object TypeId
    static TypeId GetTypeId();
    TypeId GetInstanceTypeId() const override;

    SixLowPanNdProtocol();
    ~SixLowPanNdProtocol() override;

    /// Make the device's IPv6 interface, and run on it. \return the interface's index
    uint32_t Install(Ptr<SixLowPanNetDevice> device, Role role);
    /// Use a fixed random stream. \return the number of streams used
    int64_t AssignNdStreams(int64_t stream);

    /// Have a border router advertise one more /64.
    void AddPrefix(Ipv6Prefix prefix);
    /// Have a border router bring a context into use.
    void AddContext(Ipv6Prefix context);
    /// Have a border router take a context out of use.
    void RemoveContext(Ipv6Prefix context);
    /// Tell a host that its radio goes off in 5 s, for a while.
    void Sleep(Time duration);
    /// Print a router's accepted bindings.
    void PrintBindingTable(std::ostream& os) const;

    using Icmpv6L4Protocol::Receive;
    RxStatus Receive(Ptr<Packet> packet,
                     const Ipv6Header& header,
                     Ptr<Ipv6Interface> interface) override;
    bool Lookup(Ipv6Address dst,
                Ptr<NetDevice> device,
                Ptr<NdiscCache> cache,
                Address* hardwareDestination) override;
    bool Lookup(Ptr<Packet> packet,
                const Ipv6Header& ipHeader,
                Ipv6Address dst,
                Ptr<NetDevice> device,
                Ptr<NdiscCache> cache,
                Address* hardwareDestination) override;
    void FunctionDadTimeout(Ipv6Interface* interface, Ipv6Address addr) override;

  protected:
    void DoDispose() override;

  private:
    friend class SixLowPanNdRouting;

    /// Where a packet may go from here.
    enum Direction
    {
        EITHER,  //!< To a neighbor's binding, or else to the router.
        UP,      //!< In a tree, to the router.
        DOWN,    //!< In a tree, to a descendant.
        NOWHERE, //!< In a tree, it came over a link that is not the tree's.
    };

    /// The interface is up.
    void Start();
    /// The interface is down.
    void Stop();
    /// An address has been put on the interface.
    void NotifyAddAddress(Ipv6Address address);
    /// An address has been taken off the interface.
    void NotifyRemoveAddress(Ipv6Address address);
    /// Note the link-layer sender of a packet, just before IPv6 gets it.
    void NotifyFrame(Ptr<NetDevice> device,
                     Ptr<const Packet> packet,
                     uint16_t protocol,
                     const Address& from,
                     const Address& to,
                     NetDevice::PacketType type);
    /// \return the direction of a packet that did not come from this link
    Direction GetOwnDirection() const;
    /// Take a packet that came from this link and is to be forwarded. \return its direction
    Direction PassOn(Ptr<const Packet> packet, const Ipv6Header& header);
    /// \return the neighbor that has an address, or in a tree leads down to it
    std::optional<Ipv6Address> FindNeighbor(Ipv6Address address) const;
    /// \return the link-local address of the router in use
    std::optional<Ipv6Address> GetRouter() const;

    /// Start to advertise, to take registrations and to forward.
    void BecomeRouter(const sixlowpan::Information& information, uint8_t capabilities);
    /// In a tree, send the neighbors away, and be no router until there is a way up again.
    void CeaseRouting();
    /// Give a border router an address in each prefix, and have it spread its news.
    void ApplyOwnInformation();
    /// \return a border router's information; aborts on another node
    sixlowpan::OwnInformation& GetOwnInformation();
    /// Hand a message to its part.
    void Dispatch(const sixlowpan::NdMessage& message);
    /// Take an RA, as a host or a 6LR.
    void ReceiveAdvertisement(sixlowpan::NdMessage ra);
    /// Answer an NS that is no registration.
    void AnswerSolicitation(const sixlowpan::NdMessage& ns);
    /// \return a neighbor's link-layer address, without asking anyone
    std::optional<Address> Resolve(Ipv6Address neighbor) const;

    Role m_role{HOST};                                        //!< What this node is.
    Ptr<UniformRandomVariable> m_random;                      //!< For every delay.
    std::unique_ptr<sixlowpan::NdLink> m_link;                //!< The interface.
    std::unique_ptr<sixlowpan::OwnInformation> m_own;         //!< A border router's.
    std::unique_ptr<sixlowpan::RelayedInformation> m_relayed; //!< A 6LR's.
    std::unique_ptr<sixlowpan::Host> m_host;                  //!< Not a border router's.
    std::unique_ptr<sixlowpan::Registry> m_registry;          //!< A border router's.
    std::unique_ptr<sixlowpan::Registrar> m_registrar;        //!< Of a router that has started.
    std::unique_ptr<sixlowpan::Advertiser> m_advertiser;      //!< Of a router that has started.
    std::unique_ptr<sixlowpan::Descendants> m_descendants;    //!< Of a router that has started.
    bool m_hasBeenRouter{false};                              //!< Since the interface came up.
    Address m_lastSender; //!< Of the packet that IPv6 is busy with.
};

} // namespace ns3

#endif /* SIXLOWPAN_ND_PROTOCOL_H */
