// A radio with the addresses and the MTU of an LrWpanNetDevice, whose frames never collide.

#ifndef RADIO_H
#define RADIO_H

#include "ns3/error-model.h"
#include "ns3/mac16-address.h"
#include "ns3/node.h"
#include "ns3/queue.h"
#include "ns3/simple-channel.h"
#include "ns3/simple-net-device.h"
#include "ns3/simulator.h"

#include <functional>
#include <map>
#include <random>

using namespace ns3;

inline Mac48Address
PseudoAddress(uint16_t shortAddress)
{
    const uint8_t bytes[6] = {2, 0, 0, 0, uint8_t(shortAddress >> 8), uint8_t(shortAddress)};
    Mac48Address address;
    address.CopyFrom(bytes);
    return address;
}

inline uint16_t
ShortAddress(const Address& address)
{
    uint8_t bytes[Address::MAX_SIZE];
    const uint32_t size = address.CopyTo(bytes);
    return bytes[size - 2] << 8 | bytes[size - 1];
}

class Radio : public SimpleNetDevice
{
  public:
    struct Link
    {
        Radio* radio;
        double loss;
    };

    bool Send(Ptr<Packet> packet, const Address& destination, uint16_t) override
    {
        if (packet->GetSize() > GetMtu())
        {
            return false;
        }
        const uint16_t to = ShortAddress(destination);
        onSend(to, packet);
        // 32 us a byte, with the headers of the MAC and the PHY.
        m_busyUntil = Max(m_busyUntil, Now()) + MicroSeconds(32 * (packet->GetSize() + 17));
        const bool isGroup = to >= 0x8000;
        const auto end = isGroup ? links.end() : links.upper_bound(to);
        for (auto it = isGroup ? links.begin() : links.lower_bound(to); isOn && it != end; ++it)
        {
            if (std::generate_canonical<double, 32>(losses) >= it->second.loss)
            {
                it->second.radio->Deliver(m_busyUntil - Now(), packet, GetAddress());
            }
        }
        return true;
    }

    void Deliver(Time delay, Ptr<const Packet> packet, Address from)
    {
        // Only the bytes travel, and not ns-3's tags.
        std::vector<uint8_t> bytes(packet->GetSize());
        packet->CopyData(bytes.data(), bytes.size());
        Simulator::ScheduleWithContext(GetNode()->GetId(), delay, [this, bytes, from] {
            if (isOn)
            {
                m_receive(this, Create<Packet>(bytes.data(), bytes.size()), 0, from);
            }
        });
    }

    void SetReceiveCallback(ReceiveCallback receive) override
    {
        m_receive = receive;
    }

    uint16_t GetMtu() const override
    {
        return 114;
    }

    bool IsLinkUp() const override
    {
        return true;
    }

    bool NeedsArp() const override
    {
        return true;
    }

    Address GetBroadcast() const override
    {
        return PseudoAddress(0xffff);
    }

    using SimpleNetDevice::GetMulticast;

    Address GetMulticast(Ipv6Address group) const override
    {
        return PseudoAddress(ShortAddress(Mac16Address::GetMulticast(group)));
    }

    static inline std::mt19937 losses;
    std::function<void(uint16_t to, Ptr<const Packet>)> onSend;
    std::map<uint16_t, Link> links;
    bool isOn{true};

  private:
    ReceiveCallback m_receive;
    Time m_busyUntil;
};

#endif /* RADIO_H */
