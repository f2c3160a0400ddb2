/* For each pair of halfwords on stdin, writes three bytes: size, cycles, and may_set_sp. */
#include "timing.h"

#include <stdio.h>

int main(void) {
    uint16_t halfwords[2];
    while (fread(halfwords, sizeof halfwords, 1, stdin)) {
        instruction_t op = timing_decode(halfwords[0], halfwords[1]);
        const uint8_t facts[] = {op.bytes, op.cycles, op.may_set_sp};
        fwrite(facts, sizeof facts, 1, stdout);
    }
    return 0;
}
