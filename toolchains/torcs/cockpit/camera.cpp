#include "camera.h"

#include <GL/osmesa.h>
#include <plib/ssg.h>

#include "modules.h"

Camera::Camera(tTrack *track, tSituation *situation)
    : situation_(situation), rgba_(kWidth * kHeight * 4), rgb_(kWidth * kHeight * 3) {
    OSMesaContext context = OSMesaCreateContextExt(OSMESA_RGBA, 24, 0, 0, nullptr);
    if (!context || !OSMesaMakeCurrent(context, rgba_.data(), GL_UNSIGNED_BYTE, kWidth, kHeight)) {
        GfFatal("OSMesa gave no context\n");
    }
    OSMesaPixelStore(OSMESA_Y_UP, 0);
    ssgInit();
    load_module("graphic/ssggraph", &graphics_);
    graphics_.inittrack(track);
    graphics_.initview(0, 0, kWidth, kHeight, GR_VIEW_STD, nullptr);
    graphics_.initcars(situation);
}

const std::vector<std::uint8_t> &Camera::shoot(const CarPose &pose) {
    tCarElt *car = situation_->cars[0];
    car->_bonnetPos_x = car->_bonnetPos_y = 0;
    car->_bonnetPos_z = kLensAboveFloorM;
    sgMakeCoordMat4(car->_posMat, pose.x_m, pose.y_m, pose.floor_z_m, RAD2DEG(pose.yaw_rad),
                    RAD2DEG(pose.roll_rad), RAD2DEG(pose.pitch_rad));
    graphics_.refresh(situation_);
    glFinish();
    for (int pixel = 0; pixel < kWidth * kHeight; ++pixel) {
        for (int channel = 0; channel < 3; ++channel) {
            rgb_[3 * pixel + channel] = rgba_[4 * pixel + channel];
        }
    }
    return rgb_;
}
