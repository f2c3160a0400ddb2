// A simulation module for TORCS that wraps its physics, and talks to racegame over a socket.
//
// It sends the centre line, and then acts by COCKPIT_MODE:
//   watch  TORCS's own driver races. A State is sent 20 times a second.
//   drive  The same, but each State is answered with Controls.
//   look   No race. Each Placement is answered with a frame.
// With COCKPIT_CAMERA=1, a frame follows each State.

#include <raceman.h>
#include <robot.h>
#include <robottools.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>

#include "camera.h"
#include "modules.h"
#include "road.h"

namespace {

constexpr int kStepsPerFrame = 25;

struct Controls {
    double steer, throttle, brake, gear;
};

struct Placement {
    double station_m, offset_m, angle_rad;
};

// The layout of racegame.records.STATE.
struct State {
    double time_s, x_m, y_m, z_m, yaw_rad, pitch_rad, roll_rad;
    double forward_m_s, left_m_s, yaw_rate_rad_s;
    double station_m, offset_m, angle_rad, raced_m, engine_rad_s, damage, penalty_s, finished,
        retired;
    Controls controls;
};

tSimItf physics;
tTrack *track;
std::string mode;
FILE *from_game, *to_game;
std::unique_ptr<Camera> camera;
Controls controls{};
long steps = 0;

std::string setting(const char *name) {
    const char *value = std::getenv(name);
    if (!value)
        GfFatal("%s is not set\n", name);
    return value;
}

// Either ends TORCS once the other side has gone.
template <typename Item> void send(const Item *items, std::size_t count) {
    if (std::fwrite(items, sizeof(Item), count, to_game) != count || std::fflush(to_game))
        _exit(0);
}

template <typename Item> Item receive() {
    Item item;
    if (std::fread(&item, sizeof item, 1, from_game) != 1)
        _exit(0);
    return item;
}

void send_frame(const CarPose &pose) {
    const auto &frame = camera->shoot(pose);
    send(frame.data(), frame.size());
}

// The last one ends TORCS.
void send_state(tSituation *situation, bool last) {
    tCarElt *car = situation->cars[0];
    const bool finished = car->_state & RM_CAR_STATE_FINISH;
    const double angle_rad = car->_yaw - RtTrackSideTgAngleL(&car->_trkPos);
    const State state{
        finished ? car->_curTime : steps * RCM_MAX_DT_SIMU,
        car->_pos_X,
        car->_pos_Y,
        car->_pos_Z - car->_statGC_z,
        car->_yaw,
        car->_pitch,
        car->_roll,
        car->_speed_x,
        car->_speed_y,
        car->_yaw_rate,
        RtGetDistFromStart(car),
        car->_trkPos.toMiddle,
        std::remainder(angle_rad, 2 * M_PI),
        car->_distRaced,
        car->_enginerpm,
        static_cast<double>(car->_dammage),
        car->_penaltyTime,
        static_cast<double>(finished),
        static_cast<double>(last && !finished),
        {car->_steerCmd, car->_accelCmd, car->_brakeCmd, static_cast<double>(car->_gearCmd)}};
    send(&state, 1);
    if (last)
        _exit(0);
    if (camera) {
        send_frame({car->_pos_X, car->_pos_Y, car->_pos_Z - car->_statGC_z, car->_yaw, car->_pitch,
                    car->_roll});
    }
}

void begin(tSituation *situation) {
    if (setting("COCKPIT_CAMERA") == "1")
        camera = std::make_unique<Camera>(track, situation);
    while (mode == "look") {
        const auto place = receive<Placement>();
        send_frame(standing_pose(track, place.station_m, place.offset_m, place.angle_rad));
    }
    // The driver whose car is borrowed no longer gets a turn.
    if (mode == "drive")
        situation->cars[0]->robot->rbDrive = [](int, tCarElt *, tSituation *) {};
}

void apply_controls(tCarElt *car) {
    car->ctrl = {};
    car->_steerCmd = controls.steer;
    car->_accelCmd = controls.throttle;
    car->_brakeCmd = controls.brake;
    car->_gearCmd = controls.gear;
}

tSituation *running_race = nullptr;

void update(tSituation *situation, double step_s, int telemetry) {
    if (situation->_raceState & (RM_RACE_RUNNING | RM_RACE_FINISHING | RM_RACE_ENDED)) {
        if (!running_race)
            begin(running_race = situation);
        tCarElt *car = situation->cars[0];
        if (car->_state & (RM_CAR_STATE_FINISH | RM_CAR_STATE_NO_SIMU | RM_CAR_STATE_ELIMINATED))
            send_state(situation, true);
        if (steps % kStepsPerFrame == 0) {
            send_state(situation, false);
            if (mode == "drive")
                controls = receive<Controls>();
        }
        // At every step, since the physics cuts the throttle in `car` during a gear change.
        if (mode == "drive")
            apply_controls(car);
        ++steps;
    }
    physics.update(situation, step_s, telemetry);
}

void init(int cars, tTrack *built_track, tdble fuel_factor, tdble damage_factor) {
    track = built_track;
    mode = setting("COCKPIT_MODE");
    const int socket = std::stoi(setting("COCKPIT_SOCKET"));
    from_game = fdopen(socket, "rb");
    to_game = fdopen(dup(socket), "wb");
    const auto points = centre_line(track);
    const double header[] = {static_cast<double>(points.size()), track->length};
    send(header, 2);
    send(points.data(), points.size());
    physics.init(cars, track, fuel_factor, damage_factor);
}

// Reached only if the race ended on the last step before TORCS looked.
void shut_down() {
    if (running_race)
        send_state(running_race, true);
    _exit(0);
}

int offer_functions(int, void *functions) {
    load_module("simu/simuv2", &physics);
    *static_cast<tSimItf *>(functions) = {init, physics.config, physics.reconfig, update,
                                          shut_down};
    return 0;
}

} // namespace

extern "C" int cockpit(tModInfo *info) {
    info->name = strdup("cockpit");
    info->desc = strdup("simuv2, watched or driven from outside");
    info->fctInit = offer_functions;
    return 0;
}
