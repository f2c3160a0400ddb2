#include "options.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OPTION(name)                                                                               \
    { #name "=", offsetof(options_t, name) }

static const struct {
    const char *prefix;
    size_t offset;
} known[] = {
    OPTION(enter),      OPTION(trap),      OPTION(gate_start),  OPTION(gate_end),
    OPTION(code_start), OPTION(code_end),  OPTION(stack_start), OPTION(stack_end),
    OPTION(call_cap),   OPTION(total_cap), OPTION(report_fd),   OPTION(stack_paint),
};

static bool find_number(const char *prefix, int argc, char **argv, uint64_t *value) {
    for (int i = 0; i < argc; i++) {
        if (strncmp(argv[i], prefix, strlen(prefix)) == 0) {
            char *start = argv[i] + strlen(prefix), *end;
            *value = strtoull(start, &end, 0);
            return end != start && *end == '\0';
        }
    }
    return false;
}

bool options_parse(options_t *options, int argc, char **argv) {
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        uint64_t value;
        if (!find_number(known[i].prefix, argc, argv, &value)) {
            fprintf(stderr, "meter: needs the argument %sNUMBER\n", known[i].prefix);
            return false;
        }
        memcpy((char *)options + known[i].offset, &value, sizeof value);
    }
    return true;
}
