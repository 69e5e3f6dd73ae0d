/* The operations in C, linked to libpython, with the errors checked. */

#include <Python.h>
#include <pthread.h>

#include "harness.h"

#define LENGTH 1000

/* Aligned as in harness.rs. */
static _Alignas(16) const char TEXT[] = "The quick brown fox jumps over it";
static PyObject *add, *counter, *fail, *numbers, *text, *keyword_names;
static long long c_numbers[LENGTH];

/* Takes a reference, or NULL. Returns 0 on failure. */
static inline long long into_integer(PyObject *object) {
    if (!object) return 0;
    long long value = PyLong_AsLongLong(object);
    Py_DECREF(object);
    return value == -1 && PyErr_Occurred() ? 0 : value;
}

/* This cannot fail, so the test of its result must cost nothing. */
static inline PyObject *new_reference(PyObject *object) {
    if (!object) __builtin_unreachable();
    return Py_NewRef(object);
}

static inline long long call_add(size_t positional, PyObject *names) {
    PyObject *slots[] = {NULL, PyLong_FromLong(1000), PyLong_FromLong(2000)};
    REQUIRE(slots[1] && slots[2]);
    PyObject *sum = PyObject_Vectorcall(add, slots + 1, positional | PY_VECTORCALL_ARGUMENTS_OFFSET, names);
    Py_DECREF(slots[1]);
    Py_DECREF(slots[2]);
    return into_integer(sum);
}

static inline long long attached(int calls) {
    PyGILState_STATE state = PyGILState_Ensure();
    long long result = calls ? call_add(2, NULL) : 1;
    PyGILState_Release(state);
    return result;
}

static inline PyObject *new_list(const long long *items) {
    PyObject *list = PyList_New(LENGTH);
    REQUIRE(list);
    for (Py_ssize_t index = 0; index < LENGTH; index++) {
        PyObject *item = PyLong_FromLongLong(items[index]);
        REQUIRE(item);
        PyList_SET_ITEM(list, index, item);
    }
    return list;
}

static inline long long *new_array(PyObject *list) {
    REQUIRE(PyList_Check(list));
    Py_ssize_t length = PyList_GET_SIZE(list);
    long long *items = malloc(length * sizeof *items);
    REQUIRE(items);
    for (Py_ssize_t index = 0; index < length; index++) {
        items[index] = PyLong_AsLongLong(PyList_GET_ITEM(list, index));
        REQUIRE(items[index] != -1 || !PyErr_Occurred());
    }
    return items;
}

static inline char *new_string(PyObject *object) {
    Py_ssize_t size;
    const char *bytes = PyUnicode_AsUTF8AndSize(object, &size);
    char *copy = bytes ? malloc(size + 1) : NULL;
    return copy ? memcpy(copy, bytes, size + 1) : NULL;
}

static int equal(PyObject *a, PyObject *b) { return PyObject_RichCompareBool(a, b, Py_EQ) == 1; }

OPERATION(integer, PyLong_FromLong(BLACK_BOX(1000000L)), PyLong_AsLong(result) == 1000000, Py_DECREF(result))
OPERATION(cloned, new_reference(counter), result == counter, Py_DECREF(result))
OPERATION(attribute, PyObject_GetAttrString(counter, "value"), PyLong_AsLong(result) == 1000, Py_DECREF(result))
OPERATION(call, call_add(2, NULL), result == 3000, )
OPERATION(method, into_integer(PyObject_CallMethod(counter, "get", NULL)), result == 1000, )
OPERATION(keyword, call_add(1, keyword_names), result == 3000, )
OPERATION(attach, attached(0), result == 1, )
OPERATION(row, attached(1), result == 3000, )
OPERATION(to_list, new_list(BLACK_BOX(&c_numbers[0])), PyLong_AsLong(PyList_GET_ITEM(result, 999)) == 1999, Py_DECREF(result))
OPERATION(from_list, new_array(numbers), result[0] == 1000 && result[999] == 1999, free(result))
OPERATION(to_str, PyUnicode_FromStringAndSize(BLACK_BOX(&TEXT[0]), sizeof TEXT - 1), equal(result, text), Py_DECREF(result))
OPERATION(from_str, new_string(text), strcmp(result, TEXT) == 0, free(result))
OPERATION(raised, PyObject_CallNoArgs(fail) ? NULL : PyErr_GetRaisedException(),
          PyErr_GivenExceptionMatches(result, PyExc_ValueError), Py_DECREF(result))

static struct request {
    const char *name;
    void (*batch)(long);
    int on_new_thread;
    long count;
} requests[] = {
    {"int", integer}, {"clone", cloned}, {"attribute", attribute}, {"call", call}, {"method", method},
    {"keyword", keyword}, {"nested-attach", attach}, {"attach", attach, 1}, {"row", row, 1},
    {"to-list", to_list}, {"from-list", from_list}, {"to-str", to_str}, {"from-str", from_str},
    {"raise", raised}, {NULL},
};

static void *serve(void *argument) {
    struct request *request = argument;
    measure(request->batch, request->count);
    return NULL;
}

static void prepare(void) {
    Py_InitializeEx(0);
    FILE *subjects = fopen("subjects.py", "r");
    REQUIRE(subjects && PyRun_SimpleFileEx(subjects, "subjects.py", 1) == 0);
    PyObject *main_module = PyImport_AddModule("__main__");
#define FETCH(name) REQUIRE(name = PyObject_GetAttrString(main_module, #name))
    FETCH(add);
    FETCH(counter);
    FETCH(fail);
    FETCH(numbers);
    FETCH(text);
    REQUIRE(keyword_names = Py_BuildValue("(N)", PyUnicode_InternFromString("b")));
    for (int index = 0; index < LENGTH; index++) c_numbers[index] = 1000 + index;
}

int main(int argc, char **argv) {
    prepare();
    for (int index = 1; index < argc; index++) {
        const char *name = strtok(argv[index], "="), *count = strtok(NULL, "");
        struct request *request = requests;
        while (request->name && strcmp(request->name, name) != 0) request++;
        REQUIRE(request->name && count);
        request->count = atol(count);
        if (request->on_new_thread) {
            pthread_t thread;
            Py_BEGIN_ALLOW_THREADS
            REQUIRE(pthread_create(&thread, NULL, serve, request) == 0 && pthread_join(thread, NULL) == 0);
            Py_END_ALLOW_THREADS
        } else {
            serve(request);
        }
    }
    return 0;
}
