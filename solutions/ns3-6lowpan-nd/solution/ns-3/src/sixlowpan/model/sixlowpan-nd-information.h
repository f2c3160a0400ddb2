#ifndef SIXLOWPAN_ND_INFORMATION_H
#define SIXLOWPAN_ND_INFORMATION_H

#include "sixlowpan-nd-alarm.h"
#include "sixlowpan-nd-link.h"

#include <functional>
#include <map>

namespace ns3::sixlowpan
{

/// What one border router has to say, with lifetimes that start now.
struct Announcement
{
    BorderRouterOption borderRouter;     //!< Who says it.
    bool isExtended;                     //!< Whether that one knows \RFC{8505}.
    std::vector<PrefixOption> prefixes;  //!< For PIOs.
    std::vector<ContextOption> contexts; //!< For 6COs.
};

/**
 * \ingroup sixlowpan
 * \brief The prefixes and contexts that a router advertises.
 */
class Information
{
  public:
    virtual ~Information() = default;

    /// \return one for each border router
    virtual std::vector<Announcement> GetAnnouncements() const = 0;
    /// \return the one with a valid prefix that holds the address
    std::optional<Announcement> FindOwner(Ipv6Address address) const;
};

/**
 * \ingroup sixlowpan
 * \brief A border router's own information, which outlasts a reboot (\RFC{6775}, section 7).
 */
class OwnInformation : public Information
{
  public:
    /// `changed` hears of each new version.
    OwnInformation(NdLink& link, std::function<void()> changed);

    std::vector<Announcement> GetAnnouncements() const override;
    /// Advertise one more /64.
    void AddPrefix(const Subnet& prefix);
    /// Bring a context into use, by the steps of section 7.2.
    void AddContext(const Subnet& context);
    /// Take a context out of use, by the steps of section 7.2.
    void RemoveContext(const Subnet& context);

  private:
    /// The steps of a context's life.
    enum Stage
    {
        INTRODUCED,
        IN_USE,
        RETIRED,
        WITHDRAWN,
        GONE,
    };

    /// A context that holds a CID.
    struct Context
    {
        /// A new one.
        explicit Context(const Subnet& bits);

        Subnet subnet;           //!< The context.
        Stage stage{INTRODUCED}; //!< Where it is in its life.
        Alarm next;              //!< The next stage.
    };

    /// \return the CID of a context that has not been removed
    std::optional<uint8_t> FindContext(const Subnet& context) const;
    /// Move a context to a stage.
    void Enter(uint8_t id, Stage stage);
    /// \return the option for a context
    ContextOption Describe(uint8_t id) const;

    NdLink& m_link;                        //!< The interface.
    std::function<void()> m_changed;       //!< Whom to tell.
    uint32_t m_version{0};                 //!< Goes up with each change.
    std::vector<Subnet> m_prefixes;        //!< The first gives the ABRO's address.
    std::map<uint8_t, Context> m_contexts; //!< By CID.
};

/**
 * \ingroup sixlowpan
 * \brief What a 6LR has heard from border routers, as it ages (\RFC{6775}, section 8.1).
 */
class RelayedInformation : public Information
{
  public:
    /// What an RA was worth.
    enum Verdict
    {
        IGNORED,
        SAME_VERSION,
        NEW_VERSION,
    };

    std::vector<Announcement> GetAnnouncements() const override;
    /// \return what is known from one border router, which must have been heard of
    Announcement GetAnnouncement(Ipv6Address borderRouter) const;
    /// Take an RA from any neighbor.
    Verdict Learn(const NdMessage& ra);

  private:
    /// An option, and when its lifetimes started.
    template <typename Option>
    struct Heard
    {
        Option option; //!< As it came.
        Time when;     //!< When it came.
    };

    /// All from one border router.
    struct Source
    {
        Heard<BorderRouterOption> borderRouter; //!< The version.
        bool isExtended{false};                 //!< Whether the D flag has been seen.
        std::map<std::pair<Ipv6Address, uint8_t>, Heard<PrefixOption>> prefixes; //!< By prefix.
        std::map<uint8_t, Heard<ContextOption>> contexts;                        //!< By CID.

        /// \return whether the ABRO's lifetime still runs
        bool IsValid() const;
    };

    std::map<Ipv6Address, Source> m_sources; //!< By the border router's address.
};

} // namespace ns3::sixlowpan

#endif /* SIXLOWPAN_ND_INFORMATION_H */
