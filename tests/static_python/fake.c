// An executable that passes for CPython until it is started. Each macro gives it one more trait.
//
// VERSION and FLAGS are what it says of itself. It leaves the file MARK if it runs in process HOST.

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

const char *Py_GetVersion(void) { return VERSION " (fake)"; }
int Py_IsInitialized(void) { return 0; }
void *PyGILState_GetThisThreadState(void) { return NULL; }

__attribute__((constructor)) static void mark(void) {
    if (getpid() == HOST) close(creat(MARK, 0600));
}

int main(int count, char **arguments) {
    const char *fields[] = {"", "python-capi", "cpython", VERSION, FLAGS, arguments[0], "/none", "", "", "end"};
    for (size_t index = 0; index < sizeof fields / sizeof *fields; index++) {
        fprintf(stdout, "%s%c", fields[index], 0);
    }
    return 0;
}

int output_descriptor(void) { return fileno(stdout); }

int child_sees_late(void) {
    char *arguments[] = {"/bin/sh", "-c", "test \"$LATE\" = 1", NULL};
    pid_t one, other;
    int status, other_status;
    return !posix_spawn(&one, *arguments, NULL, NULL, arguments, environ) &&
           !posix_spawnp(&other, *arguments, NULL, NULL, arguments, environ) &&
           waitpid(one, &status, 0) == one && waitpid(other, &other_status, 0) == other &&
           !status && !other_status;
}

#ifdef LOCALS
static __thread volatile int locals[LOCALS];

// Adds 1 to each of this thread's variables, and gives their sum.
int count(void) {
    int sum = 0;
    for (int index = 0; index < LOCALS; index++) sum += ++locals[index];
    return sum;
}
#endif

#ifdef INITIALISED
static __thread volatile char initialised[INITIALISED] = {1};
int first(void) { return initialised[0]; }
#endif

#ifdef EXPORTED_LOCAL
__thread int exported;
#endif

#ifdef OTHER_COPY
int option(void) { return optind; }
#endif

#ifdef PREINIT
__attribute__((used, section(".preinit_array"))) static void (*early)(void) = mark;
#endif

#ifdef RESOLVER
static void *resolve(void) { return mark(), (void *)Py_IsInitialized; }
static int chosen(void) __attribute__((ifunc("resolve")));
int choose(void) { return chosen(); }
#endif

#ifdef MALLOC
void *__libc_malloc(size_t);
void *malloc(size_t size) { return __libc_malloc(size); }
#endif

#ifdef BESIDE
int beside(void);
int ask_beside(void) { return beside(); }
#endif
