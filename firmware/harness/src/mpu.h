/* What unprivileged code may touch. Privileged code keeps the default memory map. */
#ifndef MPU_H
#define MPU_H

#include <stddef.h>
#include <stdint.h>

typedef enum { MPU_READ_EXECUTE, MPU_READ_WRITE } mpu_access_t;

/* Grants `bytes` from `base`, rounded up to 1 KiB or to an eighth of the next power of two,
 * whichever is more. `base` must be aligned to that power of two. Returns the bytes granted. */
size_t mpu_grant(uint32_t region, const void *base, size_t bytes, mpu_access_t access);

void mpu_enable(void);

#endif
