/* Preloaded into a host: syncs, and looks at a mount, obey the files in the folder that SLOW_DISK names.
   See slow_disk.py. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int folder = -1;

static void wait_for_disk(void) {
    if (folder < 0) folder = open(getenv("SLOW_DISK"), O_RDONLY | O_CLOEXEC);
    int trace = openat(folder, "trace", O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (write(trace, syscall(SYS_gettid) == getpid() ? "L" : "T", 1) < 0) errno = 0;
    close(trace);
    while (faccessat(folder, "stuck", F_OK, 0) == 0) usleep(5000);
}

static int sync_with(long call, int descriptor) {
    wait_for_disk();
    if (faccessat(folder, "failing", F_OK, 0) == 0) {
        errno = EIO;
        return -1;
    }
    return syscall(call, descriptor);
}

int fsync(int descriptor) { return sync_with(SYS_fsync, descriptor); }
int fdatasync(int descriptor) { return sync_with(SYS_fdatasync, descriptor); }

static int look_with(const char *function, const char *path, void *status) {
    if (strstr(path, "/slow-mount")) wait_for_disk();
    return ((int (*)(const char *, void *))dlsym(RTLD_NEXT, function))(path, status);
}

int stat64(const char *path, void *status) { return look_with("stat64", path, status); }
int lstat64(const char *path, void *status) { return look_with("lstat64", path, status); }
