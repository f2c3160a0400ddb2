#include "sixlowpan-nd-registrar.h"

#include "ns3/log.h"

#include <iomanip>
#include <sstream>

namespace ns3::sixlowpan
{

NS_LOG_COMPONENT_DEFINE("SixLowPanNdRegistrar");

namespace
{

constexpr uint32_t MAX_UNICAST_SOLICIT = 3;
constexpr double RETRANS_TIMER_S = 1;

std::string
ToHex(const Bytes& bytes, const char* separator)
{
    std::ostringstream text;
    for (size_t i = 0; i < bytes.size(); i++)
    {
        text << (i > 0 ? separator : "") << std::hex << std::setw(2) << std::setfill('0')
             << +bytes[i];
    }
    return text.str();
}

/// An RFC 6775 border router is sent only the start of the ROVR, and answers with that.
bool
IsAbout(const Registration& confirmation, const Registration& request, bool isExtended)
{
    Bytes rovr = request.rovr;
    rovr.resize(isExtended ? rovr.size() : EUI64_SIZE);
    return confirmation.rovr == rovr && !IsOlder(confirmation.tid, request.tid);
}

} // namespace

Registrar::Registrar(NdLink& link,
                     const Information& information,
                     Registry* registry,
                     std::function<void()> unanswered)
    : m_link(link),
      m_information(information),
      m_registry(registry),
      m_unanswered(std::move(unanswered))
{
}

void
Registrar::ReceiveRequest(const NdMessage& ns)
{
    const Registration& registration = *ns.registration;
    // Without a TID it is RFC 6775's: the source is registered, and the target is the router.
    if (registration.status != Status::SUCCESS ||
        (!registration.tid && !m_link.IsUsable(ns.target)))
    {
        return;
    }
    const Ipv6Address address = registration.tid ? ns.target : ns.source;
    const Request request{address, ns.source, ns.target, *m_link.GetSender(ns), registration};
    const auto held = m_bindings.find(address);
    const bool isTentative = held != m_bindings.end() && !held->second.isAccepted;
    const bool isAwaited = held != m_bindings.end() && held->second.isAwaited;
    const bool isGlobal = !address.IsLinkLocal();

    Status status = Judge(request);
    if (status == Status::SUCCESS && isGlobal && m_registry)
    {
        status = m_registry->Register(address, registration, std::nullopt);
    }
    if (status != Status::SUCCESS)
    {
        // The first claim may yet fail, so the second is left to be sent again.
        if (!(isTentative && status == Status::DUPLICATE_ADDRESS))
        {
            Answer(request, status);
        }
        return;
    }

    const bool isReported = isGlobal && !m_registry;
    if (registration.lifetimeMinutes == 0)
    {
        Remove(address);
        Answer(request, status);
    }
    else if (!isReported || (Find(address) && !m_link.settings.m_buildsRoutes))
    {
        Accept(request);
    }
    else if (isAwaited && held->second.request.registration.tid == registration.tid)
    {
        return;
    }
    else
    {
        Binding& binding = m_bindings[address];
        binding.request = request;
        binding.isAwaited = true;
    }
    if (isReported)
    {
        m_reports[address].registration = registration;
        SendReport(address, 0);
    }
}

void
Registrar::ReceiveConfirmation(const NdMessage& dac)
{
    const Registration& confirmation = *dac.registration;
    const auto owner = m_information.FindOwner(dac.target);
    const bool isExtended = !owner || owner->isExtended;
    if (const auto report = m_reports.find(dac.target);
        report != m_reports.end() && IsAbout(confirmation, report->second.registration, isExtended))
    {
        m_reports.erase(report);
    }
    const auto held = m_bindings.find(dac.target);
    if (held == m_bindings.end() || dac.target.IsLinkLocal() ||
        !IsAbout(confirmation, held->second.request.registration, isExtended))
    {
        return;
    }
    const Request request = held->second.request;
    const bool isAwaited = held->second.isAwaited;
    if (confirmation.status != Status::SUCCESS)
    {
        Remove(dac.target);
        Answer(request, confirmation.status, isAwaited);
    }
    else if (isAwaited)
    {
        Accept(request);
    }
}

std::optional<Address>
Registrar::Find(Ipv6Address address) const
{
    const auto held = m_bindings.find(address);
    if (held == m_bindings.end() || !held->second.isAccepted)
    {
        return std::nullopt;
    }
    return held->second.request.linkAddress;
}

std::map<Address, Ipv6Address>
Registrar::GetNeighbors() const
{
    std::map<Address, Ipv6Address> neighbors;
    for (const auto& [address, binding] : m_bindings)
    {
        neighbors[binding.request.linkAddress] = binding.request.source;
    }
    return neighbors;
}

void
Registrar::Print(std::ostream& os) const
{
    for (const auto& [address, binding] : m_bindings)
    {
        if (binding.isAccepted)
        {
            Bytes linkAddress(Address::MAX_SIZE);
            linkAddress.resize(binding.request.linkAddress.CopyTo(linkAddress.data()));
            os << address << " lladdr " << ToHex(linkAddress, ":") << " rovr "
               << ToHex(binding.request.registration.rovr, "") << " expires "
               << Div(binding.expiry.GetDelayLeft(), Seconds(1)) << "\n";
        }
    }
}

Status
Registrar::Judge(const Request& request) const
{
    const Registration& registration = request.registration;
    if (registration.tid)
    {
        const auto sender = request.source == request.address ? std::optional(request.linkAddress)
                                                              : Find(request.source);
        if (!request.source.IsLinkLocal() || !sender)
        {
            return Status::INVALID_SOURCE_ADDRESS;
        }
        if (*sender != request.linkAddress)
        {
            return Status::DUPLICATE_SOURCE_ADDRESS;
        }
    }
    if (!request.address.IsLinkLocal() && !m_information.FindOwner(request.address))
    {
        return Status::TOPOLOGICALLY_INCORRECT;
    }
    if (m_link.ipv6->GetInterfaceForAddress(request.address) >= 0)
    {
        return Status::DUPLICATE_ADDRESS;
    }
    const auto held = m_bindings.find(request.address);
    if (held == m_bindings.end())
    {
        const bool isFull = m_bindings.size() >= m_link.settings.m_maxBindings;
        return isFull && registration.lifetimeMinutes > 0 ? Status::NEIGHBOR_CACHE_FULL
                                                          : Status::SUCCESS;
    }
    const Registration& earlier = held->second.request.registration;
    if (earlier.rovr != registration.rovr)
    {
        return Status::DUPLICATE_ADDRESS;
    }
    // A node that comes back after many keepalives could need 128 tries for a newer TID.
    const bool isExempt = m_link.settings.m_buildsRoutes && request.address.IsLinkLocal();
    return !isExempt && IsStale(registration.tid, earlier.tid) ? Status::MOVED : Status::SUCCESS;
}

void
Registrar::SendReport(Ipv6Address address, uint32_t sentBefore)
{
    if (sentBefore == MAX_UNICAST_SOLICIT)
    {
        EndReport(address);
        return;
    }
    Report& report = m_reports.at(address);
    report.retransmission.Set(m_link.Stretch(Seconds(RETRANS_TIMER_S)),
                              [this, address, sentBefore] { SendReport(address, sentBefore + 1); });
    const auto owner = m_information.FindOwner(address);
    const auto source = owner ? m_link.SelectSource(owner->borderRouter.address) : std::nullopt;
    if (source)
    {
        NdMessage dar(NdMessage::DAR, *source, owner->borderRouter.address);
        dar.target = address;
        dar.registration = report.registration;
        if (!owner->isExtended)
        {
            dar.registration->rovr.resize(EUI64_SIZE);
        }
        m_link.Route(dar);
    }
}

void
Registrar::EndReport(Ipv6Address address)
{
    m_reports.erase(address);
    const auto held = m_bindings.find(address);
    if (held == m_bindings.end() || !held->second.isAwaited)
    {
        return;
    }
    if (!m_link.settings.m_buildsRoutes)
    {
        // RFC 6775, section 8.2.6: a border router out of reach does not stop a registration.
        Accept(held->second.request);
        return;
    }
    // In a tree only a DAC shows that the way up does not lead through the neighbor itself.
    held->second.isAwaited = false;
    if (!held->second.isAccepted)
    {
        m_bindings.erase(held);
    }
    m_unanswered();
}

void
Registrar::Accept(const Request& request)
{
    Binding& binding = m_bindings[request.address];
    binding.request = request;
    binding.isAccepted = true;
    binding.isAwaited = false;
    binding.expiry.Set(Minutes(request.registration.lifetimeMinutes),
                       [this, address = request.address] { Remove(address); });
    Answer(request, Status::SUCCESS);
    m_link.settings.m_bindingUpdatedTrace(request.address);
}

void
Registrar::Remove(Ipv6Address address)
{
    const bool wasAccepted = Find(address).has_value();
    m_bindings.erase(address);
    if (wasAccepted)
    {
        m_link.settings.m_bindingRemovedTrace(address);
    }
}

void
Registrar::RemoveAll()
{
    while (!m_bindings.empty())
    {
        Remove(m_bindings.begin()->first);
    }
}

void
Registrar::Answer(const Request& request, Status status, bool isSolicited)
{
    NS_LOG_INFO(request.address << " gets status " << +static_cast<uint8_t>(status));
    NdMessage na(NdMessage::NA, m_link.GetLinkLocal(), request.source);
    if (!request.registration.tid && status != Status::SUCCESS)
    {
        // RFC 6775, section 6.5.2: the source may be the very address that is refused.
        na.destination = MakeLinkLocal(request.registration.rovr);
    }
    na.target = request.target;
    na.flags = NdMessage::FROM_ROUTER | (isSolicited ? NdMessage::SOLICITED : 0);
    na.registration = request.registration;
    na.registration->status = status;
    m_link.Send(na, request.linkAddress);
}

} // namespace ns3::sixlowpan
