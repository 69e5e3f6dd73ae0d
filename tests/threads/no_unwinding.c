/* Preloaded, this makes glibc end a thread as musl and macOS do: `pthread_exit` runs the destructors
   of keys, and unwinds nothing. As with 3.15 on macOS, Python's own keys become thread-local
   variables, which are emptied before any other destructor runs. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#define IS_PYTHONS(key) ((key) >= PTHREAD_KEYS_MAX)

static void (*destructors[PTHREAD_KEYS_MAX])(void *);
static __thread void *variables[64];
static pthread_key_t first_key, pythons_keys;
static void *(*real_get)(pthread_key_t);
static int (*real_set)(pthread_key_t, const void *);

static void empty_variables(void *own) { memset(own, 0, sizeof variables); }

__attribute__((constructor)) static void start(void) {
    real_get = REAL(pthread_getspecific);
    real_set = REAL(pthread_setspecific);
    pthread_key_create(&first_key, empty_variables);
}

int pthread_key_create(pthread_key_t *key, void (*destructor)(void *)) {
    Dl_info caller;
    if (!destructor && dladdr(__builtin_return_address(0), &caller) &&
        strstr(caller.dli_fname, "libpython")) {
        *key = PTHREAD_KEYS_MAX + pythons_keys++;
        return 0;
    }
    int status = REAL(pthread_key_create)(key, destructor);
    if (status == 0)
        destructors[*key] = destructor;
    return status;
}

void *pthread_getspecific(pthread_key_t key) {
    return IS_PYTHONS(key) ? variables[key - PTHREAD_KEYS_MAX] : real_get(key);
}

int pthread_setspecific(pthread_key_t key, const void *value) {
    if (!IS_PYTHONS(key))
        return real_set(key, value);
    variables[key - PTHREAD_KEYS_MAX] = (void *)value;
    return real_set(first_key, variables);
}

void pthread_exit(void *result) {
    (void)result;
    for (pthread_key_t key = 0; key < PTHREAD_KEYS_MAX; key++) {
        void *value = destructors[key] ? real_get(key) : NULL;
        if (value != NULL) {
            real_set(key, NULL);
            destructors[key](value);
        }
    }
    static const char ended[] = "a thread was ended\n";
    (void)!write(STDERR_FILENO, ended, sizeof ended - 1);
    syscall(SYS_exit, 0);
    abort();
}
