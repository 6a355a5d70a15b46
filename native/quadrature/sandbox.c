/* Confines a hosted bot with Landlock and seccomp. They need no privilege and no namespace, so they also work in a
 * restricted container. */
#define _GNU_SOURCE
#include "api.h"
#include "syscalls.h"

#include <errno.h>

#ifdef QUADRATURE_CAN_CONTAIN
#include <fcntl.h>
#include <linux/capability.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's interface is spelled out, since the headers at hand may be older than the kernel. */
enum { CREATE_RULESET = 444, ADD_RULE, RESTRICT_SELF };
enum { ASK_VERSION = 1, PATH_BENEATH = 1, SCOPE_SOCKETS_AND_SIGNALS = 3, FIRST_WITH_SCOPES = 6 };
enum {
    EXECUTE = 1 << 0,
    WRITE_FILE = 1 << 1,
    READ_FILE = 1 << 2,
    READ_FOLDER = 1 << 3,
    RIGHTS_OF_VERSION_1 = (1 << 13) - 1,
    REFER = 1 << 13,
    TRUNCATE = 1 << 14,
    RIGHTS_OF_A_FILE = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE,
};

struct ruleset {
    uint64_t files, network, scopes;
};

struct __attribute__((packed)) rule {
    uint64_t rights;
    int32_t beneath;
};

int quadrature_landlock_version(void)
{
    long version = syscall(CREATE_RULESET, NULL, 0, ASK_VERSION);
    return version < 0 ? 0 : version;
}

/* A path that does not exist is passed over. */
static int allow(int ruleset, char **paths, uint64_t rights)
{
    for (; *paths; paths++) {
        struct stat status;
        struct rule rule = {rights, open(*paths, O_PATH | O_CLOEXEC)};
        if (rule.beneath < 0)
            continue;
        if (fstat(rule.beneath, &status) || !S_ISDIR(status.st_mode))
            rule.rights &= RIGHTS_OF_A_FILE;
        int error = syscall(ADD_RULE, ruleset, PATH_BENEATH, &rule, 0) ? errno : 0;
        close(rule.beneath);
        if (error)
            return error;
    }
    return 0;
}

static int restrict_files(char **readable, char **writable, int version)
{
    struct ruleset handled = {
        .files = RIGHTS_OF_VERSION_1 | (version >= 2 ? REFER : 0) | (version >= 3 ? TRUNCATE : 0),
        .scopes = version >= FIRST_WITH_SCOPES ? SCOPE_SOCKETS_AND_SIGNALS : 0,
    };
    int ruleset = syscall(CREATE_RULESET, &handled, sizeof handled, 0);
    if (ruleset < 0)
        return errno;
    int error = allow(ruleset, readable, EXECUTE | READ_FILE | READ_FOLDER);
    if (!error)
        error = allow(ruleset, writable, handled.files);
    if (!error && syscall(RESTRICT_SELF, ruleset, 0))
        error = errno;
    close(ruleset);
    return error;
}

/* With no new privileges, not even root gets them back by running a program. */
static int drop_capabilities(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0, 0, 0}};
    return syscall(SYS_capset, &header, none) ? errno : 0;
}

int quadrature_contain(char **readable, char **writable, int landlock_version)
{
    int error = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ? errno : restrict_files(readable, writable, landlock_version);
    if (!error)
        error = drop_capabilities();
    return error ? error : quadrature_filter_syscalls(landlock_version >= FIRST_WITH_SCOPES);
}

void quadrature_adopt_orphans(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
}
#else
int quadrature_landlock_version(void)
{
    return 0;
}

int quadrature_contain(char **readable, char **writable, int landlock_version)
{
    (void)readable, (void)writable, (void)landlock_version;
    return ENOSYS;
}

void quadrature_adopt_orphans(void)
{
}
#endif
