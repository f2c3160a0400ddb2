// Runs a simulation in steps, for ndverifier/simulation.py. It uses only the instruction's
// interface.
//
// Usage: driver SOCKET-DESCRIPTOR SEED. Commands come as lines, and events go back as lines of
// `KIND MICROSECONDS NODE ...`. A node is named by its short address.

#include "radio.h"

#include "ns3/boolean.h"
#include "ns3/constant-position-mobility-model.h"
#include "ns3/double.h"
#include "ns3/icmpv6-header.h"
#include "ns3/inet6-socket-address.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/ipv6-address-helper.h"
#include "ns3/ipv6-raw-socket-factory.h"
#include "ns3/ipv6-routing-table-entry.h"
#include "ns3/ipv6-static-routing-helper.h"
#include "ns3/lr-wpan-helper.h"
#include "ns3/lr-wpan-mac-header.h"
#include "ns3/lr-wpan-mac-trailer.h"
#include "ns3/lr-wpan-net-device.h"
#include "ns3/rng-seed-manager.h"
#include "ns3/simple-net-device-helper.h"
#include "ns3/sixlowpan-helper.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <cstdio>
#include <sstream>

namespace
{

// Tells the program's routes from any that the submission adds.
constexpr uint32_t ROUTE_METRIC = 7;

struct Station
{
    Ptr<Node> node;
    Ptr<Ipv6> ipv6;
    Ptr<Radio> radio;
    Ptr<NetDevice> device;
    uint32_t interface;
    Ptr<Socket> socket;
    SixLowPanHelper helper;
};

std::map<uint16_t, Station> stations;
FILE* events;
bool pausesAtFrames;
bool pausesAtBindings;

template <typename T>
T
Read(std::istream& words)
{
    T value{};
    words >> value;
    return value;
}

Ipv6Prefix
ReadPrefix(std::istream& words)
{
    const auto bits = Read<std::string>(words);
    return Ipv6Prefix(bits.c_str(), Read<int>(words));
}

std::string
Hex(Ptr<const Packet> packet)
{
    std::vector<uint8_t> bytes(packet->GetSize());
    packet->CopyData(bytes.data(), bytes.size());
    std::string text;
    for (const uint8_t byte : bytes)
    {
        text += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
    }
    return text;
}

template <typename... Fields>
void
Report(const char* kind, uint16_t id, const Fields&... fields)
{
    std::ostringstream line;
    line << kind << ' ' << Now().GetMicroSeconds() << ' ' << id;
    ((line << ' ' << fields), ...);
    line << '\n';
    std::fputs(line.str().c_str(), events);
}

void
ReportFrame(uint16_t id, uint16_t to, Ptr<const Packet> payload)
{
    Report("frame", id, to, Hex(payload));
    if (pausesAtFrames)
    {
        Simulator::Stop();
    }
}

void
ReportMacFrame(uint16_t id, Ptr<const Packet> frame)
{
    Ptr<Packet> payload = frame->Copy();
    LrWpanMacHeader header;
    LrWpanMacTrailer trailer;
    payload->RemoveHeader(header);
    payload->RemoveTrailer(trailer);
    if (header.IsData())
    {
        ReportFrame(id, ShortAddress(header.GetShortDstAddr()), payload);
    }
}

void
ReportBinding(const char* kind, uint16_t id, Ipv6Address address)
{
    Report(kind, id, address);
    if (pausesAtBindings && !address.IsLinkLocal())
    {
        Simulator::Stop();
    }
}

void
ReportResult(uint16_t id, Ipv6Address address, uint8_t status)
{
    Report("result", id, address, +status);
}

void
ReportEchoReplies(uint16_t id, Ptr<Socket> socket)
{
    while (Ptr<Packet> packet = socket->Recv())
    {
        Ipv6Header header;
        Icmpv6Echo echo;
        packet->RemoveHeader(header);
        // A raw socket also sees what its node only forwards.
        if (packet->GetSize() >= echo.GetSerializedSize() && packet->RemoveHeader(echo) &&
            echo.GetType() == Icmpv6Header::ICMPV6_ECHO_REPLY && echo.GetId() == id)
        {
            Report("pong", id, header.GetSource(), echo.GetSeq());
        }
    }
}

Station&
AddStation(uint16_t id)
{
    Station& station = stations[id];
    station.node = CreateObject<Node>();
    InternetStackHelper().Install(station.node);
    station.ipv6 = station.node->GetObject<Ipv6>();
    return station;
}

Ptr<NetDevice>
AddIdealRadio(uint16_t id, Station& station)
{
    station.radio = CreateObject<Radio>();
    station.radio->SetAddress(PseudoAddress(id));
    station.radio->onSend = [id](uint16_t to, auto payload) { ReportFrame(id, to, payload); };
    station.node->AddDevice(station.radio);
    return station.radio;
}

/// On a spiral, with every node in reach of every other.
Ptr<NetDevice>
AddLrWpanRadio(uint16_t id, Station& station)
{
    static auto* helper = new LrWpanHelper;
    const double turn = stations.size() - 1;
    const double radius = 2 * std::sqrt(turn);
    const auto place = CreateObject<ConstantPositionMobilityModel>();
    place->SetPosition({radius * std::cos(2.4 * turn), radius * std::sin(2.4 * turn), 0});
    station.node->AggregateObject(place);
    const auto radio = DynamicCast<LrWpanNetDevice>(helper->Install(station.node).Get(0));
    radio->SetAddress(PseudoAddress(id));
    radio->GetPhy()->SetMobility(place);
    radio->GetMac()->TraceConnectWithoutContext("MacTxEnqueue",
                                                MakeBoundCallback(ReportMacFrame, id));
    return radio;
}

/// `node ID MEDIUM ROLE PREFIX [ATTRIBUTE VALUE]...`
void
AddNode(uint16_t id, std::istream& words)
{
    Station& station = AddStation(id);
    SixLowPanHelper& helper = station.helper;
    const auto medium = Read<std::string>(words);
    const auto role = Read<std::string>(words);
    const auto prefix = Read<Ipv6Address>(words);
    for (std::string name, value; words >> name >> value;)
    {
        if (value == "True")
        {
            helper.SetNdAttribute(name, BooleanValue(true));
        }
        else if (value.back() == 's')
        {
            helper.SetNdAttribute(name, TimeValue(Time(value)));
        }
        else
        {
            helper.SetNdAttribute(name, UintegerValue(std::stoul(value)));
        }
    }
    if (medium == "mesh-under")
    {
        helper.SetDeviceAttribute("UseMeshUnder", StringValue("true"));
        // Longer than a burst. A much longer cache takes new frames for old, as their numbers wrap.
        helper.SetDeviceAttribute("MeshCacheLength", UintegerValue(16));
    }
    const auto radio = (medium == "lr-wpan" ? AddLrWpanRadio : AddIdealRadio)(id, station);
    const NetDeviceContainer devices = helper.Install(radio);
    station.device = devices.Get(0);
    const Ipv6InterfaceContainer interfaces =
        role == "host"     ? helper.InstallSixLowPanNdNode(devices)
        : role == "router" ? helper.InstallSixLowPanNdRouter(devices)
                           : helper.InstallSixLowPanNdBorderRouter(devices, prefix);
    station.interface = interfaces.GetInterfaceIndex(0);
    const Ptr<Object> protocol = SixLowPanHelper::GetNdProtocol(station.device);
    protocol->TraceConnectWithoutContext("RegistrationResult", MakeBoundCallback(ReportResult, id));
    for (const char* source : {"BindingUpdated", "BindingRemoved"})
    {
        protocol->TraceConnectWithoutContext(source, MakeBoundCallback(ReportBinding, source, id));
    }
}

/// `wired ID BORDER-ROUTER PREFIX`: an ordinary IPv6 host, with the address PREFIX::2.
void
AddWiredHost(uint16_t id, std::istream& words)
{
    Station& station = AddStation(id);
    const Station& borderRouter = stations.at(Read<uint16_t>(words));
    const auto prefix = Read<std::string>(words);
    const NetDeviceContainer devices =
        SimpleNetDeviceHelper().Install(NodeContainer(borderRouter.node, station.node));
    Ipv6InterfaceContainer interfaces = Ipv6AddressHelper().AssignWithoutAddress(devices);
    for (uint32_t i = 0; i < 2; i++)
    {
        const auto [ipv6, interface] = *(interfaces.Begin() + i);
        const Ipv6Address address((prefix + std::to_string(i + 1)).c_str());
        ipv6->AddAddress(interface, Ipv6InterfaceAddress(address, Ipv6Prefix(64)));
    }
    interfaces.SetForwarding(0, true);
    interfaces.SetDefaultRouteInAllNodes(0);
    station.device = devices.Get(1);
}

/// `route ID ADDRESS GATEWAY`. A gateway of `::` takes the route away.
void
SetRoute(Station& station, std::istream& words)
{
    const auto address = Read<Ipv6Address>(words);
    const auto gateway = Read<Ipv6Address>(words);
    const auto table = Ipv6StaticRoutingHelper().GetStaticRouting(station.ipv6);
    for (uint32_t i = table->GetNRoutes(); i-- > 0;)
    {
        if (table->GetRoute(i).GetDest() == address && table->GetMetric(i) == ROUTE_METRIC)
        {
            table->RemoveRoute(i);
        }
    }
    if (!gateway.IsAny())
    {
        table->AddHostRouteTo(address, gateway, station.interface, Ipv6Address(), ROUTE_METRIC);
    }
}

/// `ping ID ADDRESS SEQUENCE BYTES`
void
Ping(uint16_t id, Station& station, std::istream& words)
{
    if (!station.socket)
    {
        station.socket = Socket::CreateSocket(station.node, Ipv6RawSocketFactory::GetTypeId());
        station.socket->SetAttribute("Protocol", UintegerValue(Ipv6Header::IPV6_ICMPV6));
        station.socket->SetRecvCallback(MakeBoundCallback(ReportEchoReplies, id));
        station.socket->BindToNetDevice(station.device);
    }
    const auto address = Read<Ipv6Address>(words);
    Icmpv6Echo echo(true);
    echo.SetId(id);
    echo.SetSeq(Read<uint16_t>(words));
    const std::vector<uint8_t> data(Read<size_t>(words), 0x5a);
    const auto packet = Create<Packet>(data.data(), data.size());
    packet->AddHeader(echo);
    station.socket->SendTo(packet, 0, Inet6SocketAddress(address));
}

/// `inject ID FROM HEX`
void
Inject(Station& station, std::istream& words)
{
    const auto from = Read<uint16_t>(words);
    const auto hex = Read<std::string>(words);
    std::vector<uint8_t> bytes;
    for (size_t i = 0; i < hex.size(); i += 2)
    {
        bytes.push_back(std::stoul(hex.substr(i, 2), nullptr, 16));
    }
    station.radio->Deliver(Time(), Create<Packet>(bytes.data(), bytes.size()), PseudoAddress(from));
}

void
ReportState(uint16_t id, Station& station)
{
    for (uint32_t i = 0; i < station.ipv6->GetNAddresses(station.interface); i++)
    {
        Report("address", id, station.ipv6->GetAddress(station.interface, i).GetAddress());
    }
    std::stringstream table;
    SixLowPanHelper::PrintBindingTable(station.node, Create<OutputStreamWrapper>(&table));
    for (std::string line; std::getline(table, line);)
    {
        Report("binding", id, line);
    }
}

/// A command that happens on one node, in its context.
void
Act(const std::string& command, uint16_t id, std::istream& words)
{
    Station& station = stations.at(id);
    SixLowPanHelper& helper = station.helper;
    if (command == "link")
    {
        const auto other = Read<uint16_t>(words);
        station.radio->links[other] = {PeekPointer(stations.at(other).radio), Read<double>(words)};
    }
    else if (command == "unlink")
    {
        station.radio->links.erase(Read<uint16_t>(words));
    }
    else if (command == "radio")
    {
        station.radio->isOn = Read<bool>(words);
    }
    else if (command == "down")
    {
        station.ipv6->SetDown(station.interface);
    }
    else if (command == "up")
    {
        station.ipv6->SetUp(station.interface);
    }
    else if (command == "add-address")
    {
        const Ipv6InterfaceAddress address(Read<Ipv6Address>(words), Ipv6Prefix(64), false);
        station.ipv6->AddAddress(station.interface, address, false);
    }
    else if (command == "remove-address")
    {
        station.ipv6->RemoveAddress(station.interface, Read<Ipv6Address>(words));
    }
    else if (command == "prefix")
    {
        helper.SetAdvertisedPrefix(station.device, ReadPrefix(words));
    }
    else if (command == "add-context")
    {
        helper.AddAdvertisedContext(station.device, ReadPrefix(words));
    }
    else if (command == "remove-context")
    {
        helper.RemoveAdvertisedContext(station.device, ReadPrefix(words));
    }
    else if (command == "sleep")
    {
        helper.Sleep(station.device, Seconds(Read<double>(words)));
    }
    else if (command == "route")
    {
        SetRoute(station, words);
    }
    else if (command == "ping")
    {
        Ping(id, station, words);
    }
    else if (command == "inject")
    {
        Inject(station, words);
    }
    else
    {
        NS_ABORT_MSG_UNLESS(command == "state", "Unknown command " << command);
        ReportState(id, station);
    }
}

/// `run 0 MICROSECONDS PAUSES-AT-FRAMES PAUSES-AT-BINDINGS`
void
Run(std::istream& words)
{
    const Time until = MicroSeconds(Read<int64_t>(words));
    words >> pausesAtFrames >> pausesAtBindings;
    const EventId end = Simulator::Schedule(Max(until - Now(), Time()), [] { Simulator::Stop(); });
    Simulator::Run();
    Simulator::Remove(end);
    Report("paused", 0);
    std::fflush(events);
}

} // namespace

int
main(int, char** argv)
{
    FILE* commands = fdopen(std::stoi(argv[1]), "r");
    events = fdopen(std::stoi(argv[1]), "w");
    RngSeedManager::SetRun(std::stoull(argv[2]));
    Radio::losses.seed(std::stoull(argv[2]));
    for (char line[1024]; std::fgets(line, sizeof(line), commands);)
    {
        const auto words = std::make_shared<std::istringstream>(line);
        const auto command = Read<std::string>(*words);
        const auto id = Read<uint16_t>(*words);
        if (command == "end")
        {
            break;
        }
        if (command == "run")
        {
            Run(*words);
        }
        else if (command == "node")
        {
            AddNode(id, *words);
        }
        else if (command == "wired")
        {
            AddWiredHost(id, *words);
        }
        else
        {
            Simulator::ScheduleWithContext(stations.at(id).node->GetId(), Time(), [=] {
                Act(command, id, *words);
            });
        }
    }
    stations.clear();
    Simulator::Destroy();
    return 0;
}
