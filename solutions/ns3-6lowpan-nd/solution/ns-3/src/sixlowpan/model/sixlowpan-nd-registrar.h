#ifndef SIXLOWPAN_ND_REGISTRAR_H
#define SIXLOWPAN_ND_REGISTRAR_H

#include "sixlowpan-nd-registry.h"

#include <ostream>

namespace ns3::sixlowpan
{

/**
 * \ingroup sixlowpan
 * \brief A router's bindings of its neighbors' addresses, and their reports to the border router.
 */
class Registrar
{
  public:
    /// A border router has the `registry` itself. Another router has none, and sends DARs.
    /// With BuildRoutes, `unanswered` hears of each report that got no DAC.
    Registrar(NdLink& link,
              const Information& information,
              Registry* registry,
              std::function<void()> unanswered);

    /// Take an NS that has a registration option and a link-layer address.
    void ReceiveRequest(const NdMessage& ns);
    /// Take a DAC.
    void ReceiveConfirmation(const NdMessage& dac);
    /// \return the link-layer address of an accepted binding
    std::optional<Address> Find(Ipv6Address address) const;
    /// \return the source of a request from each neighbor, by its link-layer address
    std::map<Address, Ipv6Address> GetNeighbors() const;
    /// End the binding, if there is one.
    void Remove(Ipv6Address address);
    /// End every binding.
    void RemoveAll();
    /// Print the accepted bindings.
    void Print(std::ostream& os) const;

  private:
    /// A neighbor's NS.
    struct Request
    {
        Ipv6Address address;       //!< To be registered.
        Ipv6Address source;        //!< Of the NS.
        Ipv6Address target;        //!< Of the NS.
        Address linkAddress;       //!< From the NS.
        Registration registration; //!< From the NS.
    };

    /// A neighbor's address.
    struct Binding
    {
        Request request;        //!< The latest.
        bool isAccepted{false}; //!< Otherwise it is tentative.
        bool isAwaited{false};  //!< Whether the request waits for a DAC.
        Alarm expiry;           //!< Of an accepted one.
    };

    /// A DAR that has no answer yet.
    struct Report
    {
        Registration registration; //!< As the neighbor asked.
        Alarm retransmission;      //!< Or the end of the wait.
    };

    /// \return the status that this router's own knowledge gives
    Status Judge(const Request& request) const;
    /// Send a DAR, or send it again.
    void SendReport(Ipv6Address address, uint32_t sentBefore);
    /// Act on a report that got no DAC.
    void EndReport(Ipv6Address address);
    /// Make or renew a binding, and say so.
    void Accept(const Request& request);
    /// Send the NA.
    void Answer(const Request& request, Status status, bool isSolicited = true);

    NdLink& m_link;                            //!< The interface.
    const Information& m_information;          //!< The prefixes, and whose they are.
    Registry* m_registry;                      //!< A border router's.
    std::function<void()> m_unanswered;        //!< Whom to tell.
    std::map<Ipv6Address, Binding> m_bindings; //!< By address.
    std::map<Ipv6Address, Report> m_reports;   //!< By address.
};

} // namespace ns3::sixlowpan

#endif /* SIXLOWPAN_ND_REGISTRAR_H */
