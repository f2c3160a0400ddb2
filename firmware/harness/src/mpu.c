#include "mpu.h"

#include "cortex_m.h"

#define CTRL_ENABLE             1u
#define CTRL_PRIVILEGED_DEFAULT 4u
#define RASR_ENABLE             1u
#define RASR_SIZE(log2_bytes)   (((log2_bytes)-1) << 1)
#define RASR_SUBREGIONS(count)  (((0xFFu << (count)) & 0xFFu) << 8)
#define RASR_NORMAL_MEMORY      (1u << 17)
#define RASR_READ_WRITE         (3u << 24)
#define RASR_READ_ONLY          (6u << 24)
#define RASR_EXECUTE_NEVER      (1u << 28)

/* QEMU caches permissions by 1 KiB page, and is many times slower on a page that is split. */
enum { LOG2_GRANULE_BYTES = 10, LOG2_SUBREGIONS = 3 };

static size_t round_up(size_t value, uint32_t log2_step) {
    return (value + (1u << log2_step) - 1) >> log2_step << log2_step;
}

size_t mpu_grant(uint32_t region, const void *base, size_t bytes, mpu_access_t access) {
    uint32_t log2_bytes = LOG2_GRANULE_BYTES;
    while ((1u << log2_bytes) < bytes)
        log2_bytes++;
    uint32_t log2_subregion_bytes = log2_bytes - LOG2_SUBREGIONS;
    size_t granted = round_up(round_up(bytes, LOG2_GRANULE_BYTES), log2_subregion_bytes);

    MPU_RNR = region;
    MPU_RASR = 0;
    MPU_RBAR = (uintptr_t)base;
    MPU_RASR = (access == MPU_READ_WRITE ? RASR_READ_WRITE | RASR_EXECUTE_NEVER : RASR_READ_ONLY) |
               RASR_NORMAL_MEMORY | RASR_SUBREGIONS(granted >> log2_subregion_bytes) |
               RASR_SIZE(log2_bytes) | RASR_ENABLE;
    return granted;
}

void mpu_enable(void) {
    MPU_CTRL = CTRL_ENABLE | CTRL_PRIVILEGED_DEFAULT;
    synchronise();
}
