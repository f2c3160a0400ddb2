#include "road.h"

#include <robottools.h>

#include <cmath>

namespace {

constexpr float kWheelbaseM = 2.64f, kTrackM = 1.64f, kMostPoints = 1e5f;

tTrkLocPos locate(tTrack *track, double station_m, double offset_m) {
    station_m -= track->length * std::floor(station_m / track->length);
    tTrackSeg *segment = track->seg;
    while (station_m < segment->lgfromstart)
        segment = segment->prev;
    tTrkLocPos position{};
    position.seg = segment;
    position.toStart = station_m - segment->lgfromstart;
    if (segment->type != TR_STR)
        position.toStart /= segment->radius;
    position.toMiddle = offset_m;
    position.toRight = segment->width / 2 + offset_m;
    position.toLeft = segment->width / 2 - offset_m;
    return position;
}

} // namespace

std::vector<CentrePoint> centre_line(tTrack *track) {
    const int count = std::lround(std::fmin(std::fmax(track->length, 2), kMostPoints));
    std::vector<CentrePoint> points;
    for (int index = 0; index < count; ++index) {
        const double station_m = static_cast<double>(track->length) * index / count;
        tTrkLocPos centre = locate(track, station_m, 0);
        tTrackSeg *segment = centre.seg;
        float x_m, y_m;
        RtTrackLocal2Global(&centre, &x_m, &y_m, TR_TOMIDDLE);
        points.push_back({station_m, x_m, y_m, RtTrackHeightL(&centre),
                          RtTrackSideTgAngleL(&centre),
                          segment->angle[TR_XS] + centre.toStart * segment->Kzw, segment->width,
                          segment->surface->kFriction});
    }
    return points;
}

CarPose standing_pose(tTrack *track, double station_m, double offset_m, double angle_rad) {
    tTrkLocPos position = locate(track, station_m, offset_m);
    CarPose pose{};
    RtTrackLocal2Global(&position, &pose.x_m, &pose.y_m, TR_TOMIDDLE);
    pose.yaw_rad = RtTrackSideTgAngleL(&position) + angle_rad;
    pose.floor_z_m = Camera::kFloorAboveRoadM;
    const float cos_yaw = std::cos(pose.yaw_rad), sin_yaw = std::sin(pose.yaw_rad);
    for (const float front : {-0.5f, 0.5f}) {
        for (const float left : {-0.5f, 0.5f}) {
            const float ahead_m = front * kWheelbaseM, aside_m = left * kTrackM;
            const float z_m =
                RtTrackHeightG(position.seg, pose.x_m + ahead_m * cos_yaw - aside_m * sin_yaw,
                               pose.y_m + ahead_m * sin_yaw + aside_m * cos_yaw);
            pose.floor_z_m += z_m / 4;
            pose.pitch_rad -= front * z_m / kWheelbaseM;
            pose.roll_rad += left * z_m / kTrackM;
        }
    }
    return pose;
}
