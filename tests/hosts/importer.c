/* Imports an extension as a Python that is not CPython does, and prints what came of it.
   With -DPYPY it has PyPy's names for raising an exception. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#ifdef PYPY
const char *PyPyExc_ImportError = "ImportError";

void PyPyErr_SetString(const char *type, const char *message) {
    printf("%s: %s\n", type, message);
}
#endif

static int has_libpython(void) {
    char line[4096];
    int found = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps)) found |= strstr(line, "/libpython") != NULL;
    fclose(maps);
    return found;
}

/* The arguments are the libraries to open. The last is the extension. */
int main(int count, char **arguments) {
    void *library = NULL;
    for (int index = 1; index < count; index++) {
        if (!(library = dlopen(arguments[index], RTLD_NOW))) return 2;
    }
    void *(*init)(void) = (void *(*)(void))dlsym(library, "PyInit_toolbox");
    const char *result = init() ? "a module" : "NULL";
    printf("%s, %s libpython\n", result, has_libpython() ? "with" : "no");
    return 0;
}
