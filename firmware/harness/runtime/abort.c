/* Linked into the engine. newlib's versions would pull in stdio and the heap; these just fault. */
#include <assert.h>
#include <stdlib.h>

__attribute__((weak)) void abort(void) {
    __builtin_trap();
}

__attribute__((weak)) void exit(int status) {
    (void)status;
    __builtin_trap();
}

__attribute__((weak)) void __assert_func(const char *file, int line, const char *function,
                                         const char *condition) {
    (void)file, (void)line, (void)function, (void)condition;
    __builtin_trap();
}
