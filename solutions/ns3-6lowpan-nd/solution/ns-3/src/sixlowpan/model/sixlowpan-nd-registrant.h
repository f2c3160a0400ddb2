#ifndef SIXLOWPAN_ND_REGISTRANT_H
#define SIXLOWPAN_ND_REGISTRANT_H

#include "sixlowpan-nd-alarm.h"
#include "sixlowpan-nd-link.h"

#include <functional>
#include <map>

namespace ns3::sixlowpan
{

/// The router that a node uses.
struct DefaultRouter
{
    Ipv6Address address; //!< Link-local.
    Address linkAddress; //!< From its RA.
    bool isExtended;     //!< Whether it knows \RFC{8505}.
};

/**
 * \ingroup sixlowpan
 * \brief Keeps a node's addresses registered with its router.
 *
 * One request is out at a time. That spares the channel, and an \RFC{6775} router's errors do not
 * say which address they are about.
 */
class Registrant
{
  public:
    /// What the rest of the node must act on.
    struct Events
    {
        std::function<void(Ipv6Address)> accepted;  //!< An address is registered.
        std::function<void(Ipv6Address)> duplicate; //!< Another node has the address.
        std::function<void()> refused;              //!< The router will not serve this node.
        std::function<void()> unanswered;           //!< The router is gone.
    };

    /// Starts with the link-local address, and no router.
    Registrant(NdLink& link, Events events);

    /// Register every address with a router, starting after a delay.
    void Attach(const DefaultRouter& router, Time delay);
    /// Stop using the router.
    void Detach();
    /// Tell the router to forget every address.
    void DeregisterAll();

    /// Start to register an address that is now on the interface.
    void Add(Ipv6Address address);
    /// Deregister an address that has left the interface.
    void Remove(Ipv6Address address);
    /// Take an NA.
    void Receive(const NdMessage& na);
    /// A packet goes through the router, so check that it is there if that is in doubt.
    void NotifyRouterUsed();
    /// Check that the router is there, by renewing a registration.
    void Probe();

    /// Make every registration last until a time, whatever the configured lifetime.
    void Extend(Time until);
    /// Drop the request that is out. If the radio is on, go on with what is due.
    void Restart();

  private:
    /// The state of one address.
    struct Entry
    {
        Time due;     //!< When to make the next request.
        Time expires; //!< When the router's binding ends; zero if it has none.
    };

    /// Set the alarm for the request that is due next, unless one is out.
    void Plan();
    /// Send a request, or send it again.
    void Transmit(const NdMessage& ns, uint32_t sentBefore);
    /// \return a request with the address's next TID
    NdMessage MakeRequest(Ipv6Address address, uint16_t lifetimeMinutes);
    /// \return the lifetime to ask for now
    uint16_t ChooseLifetimeMinutes() const;
    /// \return the ROVR that the router can take
    Bytes MakeRovr() const;
    /// Send a lifetime of zero, once, if the router may have the address.
    void Deregister(Ipv6Address address);
    /// \return the address that an NA is a valid answer for
    std::optional<Ipv6Address> Match(const NdMessage& na) const;
    /// Act on an error about an address.
    void HandleError(Ipv6Address address, Status status);

    NdLink& m_link;                         //!< The interface.
    Events m_events;                        //!< Whom to tell.
    const Ipv6Address m_linkLocal;          //!< The source of the requests.
    std::optional<DefaultRouter> m_router;  //!< Where they go.
    std::map<Ipv6Address, Entry> m_entries; //!< The addresses to register.
    std::map<Ipv6Address, uint8_t> m_tids;  //!< The latest of each address, even a removed one.
    std::optional<Ipv6Address> m_pending;   //!< The address whose request is out.
    Time m_answered;                        //!< When the router last answered.
    Time m_neededUntil;                     //!< What Extend asked for.
    Alarm m_alarm;                          //!< The next request or retransmission.
};

} // namespace ns3::sixlowpan

#endif /* SIXLOWPAN_ND_REGISTRANT_H */
