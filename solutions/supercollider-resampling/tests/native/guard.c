// Preloaded into a server. Counts the calls of its audio threads that could block, in the file $GUARD_COUNTS.
// They are the thread of JACK's process callback, and supernova's helpers, which are known by their name.
//
// The unpatched servers make a few such calls too. So the guard first learns the places in the code that make
// them while only ordinary synths play, and later counts calls from other places apart.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <jack/jack.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { ALLOCATION, LOCK, KINDS };
enum { MOST_PLACES = 256 };

static struct {
    atomic_int has_learnt; // set by the verifier
    atomic_int callbacks;
    atomic_int known[KINDS];
    atomic_int unknown[KINDS];
} * counts;

static atomic_uintptr_t places[MOST_PLACES];
static JackProcessCallback process;
static __thread __attribute__((tls_model("initial-exec"))) int is_in_callback, is_counting;

__attribute__((constructor)) static void open_counts(void) {
    void* frame;
    backtrace(&frame, 1); // the first call loads a library
    const int file = open(getenv("GUARD_COUNTS"), O_RDWR);
    void* memory = mmap(NULL, sizeof(*counts), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED)
        abort();
    counts = memory;
    close(file);
}

static int is_audio_thread(void) {
    char name[16] = "";
    return is_in_callback || (prctl(PR_GET_NAME, name) == 0 && strncmp(name, "DSP Thread", 10) == 0);
}

static int is_known(uintptr_t place) {
    for (int i = 0; i < MOST_PLACES; ++i) {
        uintptr_t found = 0;
        if (!counts->has_learnt)
            atomic_compare_exchange_strong(&places[i], &found, place);
        if (places[i] == place)
            return 1;
    }
    return 0;
}

__attribute__((noinline)) static void count(int kind) {
    if (!counts || is_counting || !is_audio_thread())
        return;
    is_counting = 1;
    // After this function and the guarded one come two callers, of which the first may be operator new.
    void* frames[4] = { 0 };
    backtrace(frames, 4);
    ++(is_known(31 * (uintptr_t)frames[2] + (uintptr_t)frames[3]) ? counts->known : counts->unknown)[kind];
    is_counting = 0;
}

static int guarded_process(jack_nframes_t frames, void* argument) {
    ++counts->callbacks;
    is_in_callback = 1;
    const int status = process(frames, argument);
    is_in_callback = 0;
    return status;
}

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

int jack_set_process_callback(jack_client_t* client, JackProcessCallback callback, void* argument) {
    process = callback;
    return NEXT(jack_set_process_callback)(client, guarded_process, argument);
}

// glibc has these under a second name, so that no dlsym, which allocates, is needed to reach them.
#define GUARD_ALLOCATOR(type, name, parameters, arguments)                                                             \
    type __libc_##name parameters;                                                                                     \
    type name parameters {                                                                                             \
        count(ALLOCATION);                                                                                             \
        return __libc_##name arguments;                                                                                \
    }

GUARD_ALLOCATOR(void*, malloc, (size_t size), (size))
GUARD_ALLOCATOR(void*, calloc, (size_t items, size_t size), (items, size))
GUARD_ALLOCATOR(void*, realloc, (void* memory, size_t size), (memory, size))
GUARD_ALLOCATOR(void*, memalign, (size_t alignment, size_t size), (alignment, size))

void __libc_free(void* memory);

void free(void* memory) {
    if (memory)
        count(ALLOCATION);
    __libc_free(memory);
}

void* aligned_alloc(size_t alignment, size_t size) { return memalign(alignment, size); }

#define GUARD(kind, name, parameters, arguments)                                                                       \
    int name parameters {                                                                                              \
        static _Atomic(__typeof__(&name)) next;                                                                        \
        if (!next)                                                                                                     \
            next = NEXT(name);                                                                                         \
        count(kind);                                                                                                   \
        return next arguments;                                                                                         \
    }

GUARD(ALLOCATION, posix_memalign, (void** memory, size_t alignment, size_t size), (memory, alignment, size))
GUARD(LOCK, pthread_mutex_lock, (pthread_mutex_t * mutex), (mutex))
GUARD(LOCK, pthread_rwlock_rdlock, (pthread_rwlock_t * lock), (lock))
GUARD(LOCK, pthread_rwlock_wrlock, (pthread_rwlock_t * lock), (lock))
