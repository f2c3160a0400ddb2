#ifndef SIXLOWPAN_ND_ALARM_H
#define SIXLOWPAN_ND_ALARM_H

#include "ns3/simulator.h"

#include <algorithm>

namespace ns3::sixlowpan
{

/**
 * \ingroup sixlowpan
 * \brief At most one pending action, which is cancelled with its owner.
 *
 * Unlike ns3::Timer it takes a lambda, may be set while it runs, and may be destroyed by its
 * action.
 */
class Alarm
{
  public:
    Alarm() = default;
    Alarm(const Alarm&) = delete;
    Alarm& operator=(const Alarm&) = delete;

    ~Alarm()
    {
        Cancel();
    }

    /// Replace the pending action. A delay that has already passed counts as none.
    template <typename Action>
    void Set(Time delay, Action action)
    {
        Cancel();
        m_event = Simulator::Schedule(std::max(delay, Time()), action);
    }

    /// Forget the pending action.
    void Cancel()
    {
        m_event.Cancel();
    }

    /// \return the time until the pending action
    Time GetDelayLeft() const
    {
        return Simulator::GetDelayLeft(m_event);
    }

  private:
    EventId m_event; //!< The pending action.
};

} // namespace ns3::sixlowpan

#endif /* SIXLOWPAN_ND_ALARM_H */
