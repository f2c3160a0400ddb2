#include "history.h"

#include <stdbool.h>

void history_add(history_t *history, float duration_s, vec3_t accel_mps2) {
    history->newest = (history->newest + 1u) % HISTORY_STEPS;
    history->steps[history->newest].duration_s = duration_s;
    history->steps[history->newest].accel_mps2 = accel_mps2;
}

past_t history_look_back(const history_t *history, vec3_t velocity_mps, float age_s) {
    past_t past = {.velocity_mps = velocity_mps};
    for (unsigned back = 0; back < HISTORY_STEPS; back++) {
        const unsigned index = (history->newest - back) % HISTORY_STEPS;
        const bool last = back + 1u == HISTORY_STEPS || age_s <= history->steps[index].duration_s;
        const float span_s = last ? age_s : history->steps[index].duration_s;
        past.accel_mps2 = history->steps[index].accel_mps2;
        const vec3_t earlier_mps = vec3_step(past.velocity_mps, past.accel_mps2, -span_s);
        past.offset_m =
            vec3_step(past.offset_m, vec3_mean(past.velocity_mps, earlier_mps), -span_s);
        past.velocity_mps = earlier_mps;
        age_s -= span_s;
        if (last) {
            break;
        }
    }
    return past;
}

void history_rotate(history_t *history, const mat3_t *rotation) {
    for (unsigned i = 0; i < HISTORY_STEPS; i++) {
        history->steps[i].accel_mps2 = mat3_apply(rotation, history->steps[i].accel_mps2);
    }
}
