#include "sixlowpan-nd-information.h"

#include "sixlowpan-nd-autoconfiguration.h"

#include "ns3/abort.h"

namespace ns3::sixlowpan
{

namespace
{

constexpr double MIN_CONTEXT_CHANGE_DELAY_S = 300;
constexpr uint8_t CONTEXT_COUNT = 16;
constexpr uint16_t ABRO_LIFETIME_MINUTES = 10000;

Time
GetLifetime(const PrefixOption& prefix)
{
    return Seconds(prefix.validSeconds);
}

Time
GetLifetime(const ContextOption& context)
{
    return Minutes(context.validMinutes);
}

/// A neighbor that has the information second-hand must not shorten its life.
template <typename Map, typename Option>
void
KeepLonger(Map& held, const typename Map::key_type& key, const Option& option)
{
    const auto old = held.find(key);
    if (old == held.end() ||
        old->second.when + GetLifetime(old->second.option) < Now() + GetLifetime(option))
    {
        held.insert_or_assign(key, typename Map::mapped_type{option, Now()});
    }
}

/// \return what is left of a lifetime of so many units, rounded down
uint32_t
Age(uint32_t lifetime, Time unit, Time since)
{
    if (lifetime == PrefixOption::FOREVER)
    {
        return lifetime;
    }
    return std::max<int64_t>(0, Div(unit * lifetime - (Now() - since), unit));
}

} // namespace

std::optional<Announcement>
Information::FindOwner(Ipv6Address address) const
{
    for (const auto& announcement : GetAnnouncements())
    {
        for (const auto& prefix : announcement.prefixes)
        {
            if (prefix.validSeconds > 0 && prefix.subnet.Contains(address))
            {
                return announcement;
            }
        }
    }
    return std::nullopt;
}

OwnInformation::Context::Context(const Subnet& bits)
    : subnet(bits)
{
}

OwnInformation::OwnInformation(NdLink& link, std::function<void()> changed)
    : m_link(link),
      m_changed(std::move(changed))
{
}

std::vector<Announcement>
OwnInformation::GetAnnouncements() const
{
    if (m_prefixes.empty())
    {
        return {};
    }
    const Ipv6Address address = m_link.FormAddress(m_prefixes.front().base);
    Announcement announcement{{address, m_version, ABRO_LIFETIME_MINUTES}, true, {}, {}};
    const uint32_t lifetimeSeconds = Div(m_link.settings.m_prefixLifetime, Seconds(1));
    for (const auto& prefix : m_prefixes)
    {
        announcement.prefixes.push_back({prefix, true, lifetimeSeconds, lifetimeSeconds});
    }
    for (const auto& [id, context] : m_contexts)
    {
        announcement.contexts.push_back(Describe(id));
    }
    return {announcement};
}

void
OwnInformation::AddPrefix(const Subnet& prefix)
{
    NS_ABORT_MSG_IF(prefix.length != 64, "An advertised prefix must be a /64");
    if (std::find(m_prefixes.begin(), m_prefixes.end(), prefix) == m_prefixes.end())
    {
        m_prefixes.push_back(prefix);
        m_version++;
        m_changed();
    }
}

void
OwnInformation::AddContext(const Subnet& context)
{
    if (FindContext(context))
    {
        return;
    }
    uint8_t id = 0;
    while (m_contexts.count(id))
    {
        id++;
    }
    NS_ABORT_MSG_IF(id == CONTEXT_COUNT, "No CID is free for " << context.base);
    m_contexts.try_emplace(id, context);
    Enter(id, INTRODUCED);
}

void
OwnInformation::RemoveContext(const Subnet& context)
{
    if (const auto id = FindContext(context))
    {
        Enter(*id, RETIRED);
    }
}

std::optional<uint8_t>
OwnInformation::FindContext(const Subnet& context) const
{
    for (const auto& [id, held] : m_contexts)
    {
        if (held.subnet == context && held.stage < RETIRED)
        {
            return id;
        }
    }
    return std::nullopt;
}

void
OwnInformation::Enter(uint8_t id, Stage stage)
{
    Context& context = m_contexts.at(id);
    const bool wasSilent = stage == RETIRED && context.stage == INTRODUCED;
    context.stage = stage;
    if (stage == GONE)
    {
        m_contexts.erase(id);
        m_link.device->RemoveContext(id);
    }
    else
    {
        InstallContext(m_link.device, Describe(id), Seconds(PrefixOption::FOREVER));
        if (stage != IN_USE)
        {
            context.next.Set(Seconds(MIN_CONTEXT_CHANGE_DELAY_S),
                             [this, id, stage] { Enter(id, static_cast<Stage>(stage + 1)); });
        }
    }
    // A context that is removed before it was in use looks the same as before.
    if (!wasSilent)
    {
        m_version++;
        m_changed();
    }
}

ContextOption
OwnInformation::Describe(uint8_t id) const
{
    const Context& context = m_contexts.at(id);
    const uint16_t lifetimeMinutes =
        context.stage == WITHDRAWN ? 0 : Div(m_link.settings.m_contextLifetime, Minutes(1));
    return {id, context.subnet, context.stage == IN_USE, lifetimeMinutes};
}

bool
RelayedInformation::Source::IsValid() const
{
    return Now() < borderRouter.when + borderRouter.option.GetLifetime();
}

std::vector<Announcement>
RelayedInformation::GetAnnouncements() const
{
    std::vector<Announcement> announcements;
    for (const auto& [address, source] : m_sources)
    {
        if (source.IsValid())
        {
            announcements.push_back(GetAnnouncement(address));
        }
    }
    return announcements;
}

Announcement
RelayedInformation::GetAnnouncement(Ipv6Address borderRouter) const
{
    const Source& source = m_sources.at(borderRouter);
    Announcement announcement{source.borderRouter.option, source.isExtended, {}, {}};
    // Zero is an order to remove, which only the border router may give.
    for (const auto& [key, heard] : source.prefixes)
    {
        PrefixOption prefix = heard.option;
        prefix.validSeconds = Age(prefix.validSeconds, Seconds(1), heard.when);
        prefix.preferredSeconds = Age(prefix.preferredSeconds, Seconds(1), heard.when);
        if (prefix.validSeconds > 0 || heard.option.validSeconds == 0)
        {
            announcement.prefixes.push_back(prefix);
        }
    }
    for (const auto& [id, heard] : source.contexts)
    {
        ContextOption context = heard.option;
        context.validMinutes = Age(context.validMinutes, Minutes(1), heard.when);
        if (context.validMinutes > 0 || heard.option.validMinutes == 0)
        {
            announcement.contexts.push_back(context);
        }
    }
    return announcement;
}

RelayedInformation::Verdict
RelayedInformation::Learn(const NdMessage& ra)
{
    if (!ra.borderRouter)
    {
        return IGNORED;
    }
    const auto [known, isNew] = m_sources.try_emplace(ra.borderRouter->address);
    Source& source = known->second;
    if (!isNew && !source.IsValid())
    {
        m_sources.erase(known);
        return Learn(ra);
    }
    if (!isNew && ra.borderRouter->version < source.borderRouter.option.version)
    {
        return IGNORED;
    }
    const bool isNewer = isNew || ra.borderRouter->version > source.borderRouter.option.version;
    if (isNewer)
    {
        source.prefixes.clear();
        source.contexts.clear();
    }
    source.borderRouter = {*ra.borderRouter, Now()};
    source.isExtended |= (ra.capabilities.value_or(0) & EXTENDED_DAD) != 0;
    for (const auto& prefix : ra.prefixes)
    {
        KeepLonger(source.prefixes, {prefix.subnet.base, prefix.subnet.length}, prefix);
    }
    for (const auto& context : ra.contexts)
    {
        KeepLonger(source.contexts, context.id, context);
    }
    return isNewer ? NEW_VERSION : SAME_VERSION;
}

} // namespace ns3::sixlowpan
