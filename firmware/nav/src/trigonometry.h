/* Only what the engine needs of it: newlib's sinf, cosf and atan2f take 5 KiB of flash. */
#ifndef NAV_TRIGONOMETRY_H
#define NAV_TRIGONOMETRY_H

#define PI_F        3.14159265f
#define RAD_PER_DEG (PI_F / 180.0f)

/* For angles within a quarter turn, and good to the last digits there. */
float sine(float angle_rad);

/* As atan2f, within 2e-5 rad. */
float arctangent(float y, float x);

#endif
