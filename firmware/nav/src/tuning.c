#include "tuning.h"

#define NAV_TUNING_DEFAULT(name, value) .name = value,

const tuning_t default_tuning = {NAV_TUNING(NAV_TUNING_DEFAULT)};
