// Hosts around a border router find it and register their addresses. Then one pings another,
// which it reaches through the border router.

#include "ns3/core-module.h"
#include "ns3/internet-apps-module.h"
#include "ns3/internet-module.h"
#include "ns3/lr-wpan-module.h"
#include "ns3/mobility-module.h"
#include "ns3/sixlowpan-module.h"

#include <iostream>

using namespace ns3;

int
main(int argc, char** argv)
{
    uint32_t hostCount = 4;
    bool pcap = false;
    CommandLine cmd(__FILE__);
    cmd.AddValue("hosts", "The number of hosts, from 2 up", hostCount);
    cmd.AddValue("pcap", "Capture the border router's frames", pcap);
    cmd.Parse(argc, argv);
    NS_ABORT_MSG_IF(hostCount < 2, "The ping needs two hosts");

    NodeContainer nodes(hostCount + 1);
    MobilityHelper mobility;
    mobility.SetPositionAllocator("ns3::UniformDiscPositionAllocator", "rho", DoubleValue(20));
    mobility.Install(nodes);
    LrWpanHelper lrWpan;
    NetDeviceContainer radios = lrWpan.Install(nodes);
    lrWpan.AssociateToPan(radios, 1);
    InternetStackHelper().Install(nodes);

    SixLowPanHelper sixLowPan;
    NetDeviceContainer devices = sixLowPan.Install(radios);
    sixLowPan.InstallSixLowPanNdBorderRouter(devices.Get(0), Ipv6Address("2001:1::"));
    sixLowPan.AddAdvertisedContext(devices.Get(0), Ipv6Prefix("2001:1::", 64));
    sixLowPan.SetNdAttribute("RegistrationLifetime", TimeValue(Minutes(10)));
    for (uint32_t i = 1; i <= hostCount; i++)
    {
        sixLowPan.InstallSixLowPanNdNode(devices.Get(i));
    }

    // The context is used for compression from 300 s on.
    Ping6Helper ping;
    ping.SetRemote(Ipv6Address("2001:1::ff:fe00:3"));
    ping.SetAttribute("MaxPackets", UintegerValue(2));
    ping.SetAttribute("PacketSize", UintegerValue(16));
    ping.Install(nodes.Get(1)).Start(Seconds(310));
    LogComponentEnable("Ping6Application", LOG_LEVEL_INFO);
    if (pcap)
    {
        lrWpan.EnablePcap("example-sixlowpan-nd", radios.Get(0), true);
    }

    Simulator::Stop(Seconds(320));
    Simulator::Run();
    SixLowPanHelper::PrintBindingTable(nodes.Get(0), Create<OutputStreamWrapper>(&std::cout));
    Simulator::Destroy();
    return 0;
}
