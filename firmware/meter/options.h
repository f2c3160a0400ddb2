/* The plugin's arguments, each given as name=value. All are required. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t enter, trap;            /* Privileged addresses that open and close a call. */
    uint64_t gate_start, gate_end;   /* The harness's unprivileged instructions. */
    uint64_t code_start, code_end;   /* The engine's. */
    uint64_t stack_start, stack_end; /* Its stack. */
    uint64_t stack_paint;            /* The word that fills what it has not used of that. */
    uint64_t call_cap, total_cap;    /* In cycles. */
    uint64_t report_fd;
} options_t;

/* Says on stderr what is wrong. */
bool options_parse(options_t *options, int argc, char **argv);

#endif
