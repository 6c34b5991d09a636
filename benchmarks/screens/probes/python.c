/* Preloaded into a GTK or Qt program, this runs $PROBE_CODE in its main loop whenever the file $PROBE_ASK appears. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CALL(library, name) ((int (*)())dlsym(library, name))

static int answer(void *unused) {
    if (unlink(getenv("PROBE_ASK")) == 0) {
        void *python = dlopen("libpython3.11.so.1.0", RTLD_NOW | RTLD_GLOBAL);
        CALL(python, "Py_InitializeEx")(0);
        int state = CALL(python, "PyGILState_Ensure")();
        CALL(python, "PyRun_SimpleString")(getenv("PROBE_CODE"));
        CALL(python, "PyGILState_Release")(state);
    }
    return 1;
}

__attribute__((constructor)) static void start(void) {
    if (strcmp(program_invocation_short_name, getenv("PROBE_PROGRAM")) == 0)
        CALL(dlopen("libglib-2.0.so.0", RTLD_NOW), "g_timeout_add")(150, answer, NULL);
}
