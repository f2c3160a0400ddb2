// Usage: star HOSTS RUN. Builds against the reference, and with -DPEER against ns-3.48.
//
// Hosts start together around a border router. Prints `sent SECONDS` for every frame on the air,
// and `acknowledged SECONDS HEX` for each that the border router got across.

#include "ns3/double.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/lr-wpan-helper.h"
#include "ns3/lr-wpan-net-device.h"
#include "ns3/mobility-helper.h"
#include "ns3/rng-seed-manager.h"
#include "ns3/simulator.h"
#include "ns3/sixlowpan-helper.h"

#include <cstdio>

using namespace ns3;
#ifdef PEER
using namespace ns3::lrwpan;
#endif

namespace
{

void
PrintSent(Ptr<const Packet>)
{
    std::printf("sent %.6f\n", Now().GetSeconds());
}

void
PrintAcknowledged(Ptr<const Packet> frame)
{
    std::vector<uint8_t> bytes(frame->GetSize());
    frame->CopyData(bytes.data(), bytes.size());
    std::printf("acknowledged %.6f ", Now().GetSeconds());
    for (const uint8_t byte : bytes)
    {
        std::printf("%02x", byte);
    }
    std::printf("\n");
}

} // namespace

int
main(int, char** argv)
{
    RngSeedManager::SetRun(std::stoull(argv[2]));
    NodeContainer nodes(std::stoul(argv[1]) + 1);
    MobilityHelper mobility;
    mobility.SetPositionAllocator("ns3::UniformDiscPositionAllocator", "rho", DoubleValue(20));
    mobility.Install(nodes);
    LrWpanHelper lrWpan;
    NetDeviceContainer radios = lrWpan.Install(nodes);
#ifdef PEER
    lrWpan.CreateAssociatedPan(radios, 1);
#else
    lrWpan.AssociateToPan(radios, 1);
#endif
    InternetStackHelper().Install(nodes);

    SixLowPanHelper helper;
    NetDeviceContainer devices = helper.Install(radios);
    helper.InstallSixLowPanNdBorderRouter(devices.Get(0), Ipv6Address("2001:1::"));
    helper.SetAdvertisedPrefix(devices.Get(0), Ipv6Prefix("2001:1::", 64));
    for (uint32_t i = 0; i < nodes.GetN(); i++)
    {
        const auto radio = DynamicCast<LrWpanNetDevice>(radios.Get(i));
        radio->GetPhy()->TraceConnectWithoutContext("PhyTxBegin", MakeCallback(PrintSent));
        if (i == 0)
        {
            radio->GetMac()->TraceConnectWithoutContext("MacTxOk", MakeCallback(PrintAcknowledged));
        }
        else
        {
            helper.InstallSixLowPanNdNode(devices.Get(i));
        }
    }
    Simulator::Stop(Seconds(600));
    Simulator::Run();
    Simulator::Destroy();
    return 0;
}
