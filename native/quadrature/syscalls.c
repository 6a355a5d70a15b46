/* A seccomp filter that closes the ways out of a sandbox that Landlock leaves open. */
#define _GNU_SOURCE
#include "syscalls.h"

#ifdef QUADRATURE_CAN_CONTAIN
#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __x86_64__
#define ARCHITECTURE AUDIT_ARCH_X86_64
#else
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define FAIL(error) (SECCOMP_RET_ERRNO | (error))

/* Calls after this one are unknown here, so they may be ways out. */
enum { LAST_KNOWN = 450, INSTRUCTIONS_MAX = 512 };

static const int refused[] = {
    SYS_socket, SYS_connect, SYS_bind,                                           /* Servers. */
    SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_kcmp,           /* Other processes. */
    SYS_move_pages, SYS_migrate_pages, SYS_perf_event_open, SYS_tkill,
    SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_semop, SYS_semtimedop,    /* What outlives a process. */
    SYS_semctl, SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open, SYS_mq_unlink,
    SYS_add_key, SYS_request_key, SYS_keyctl,
    SYS_inotify_add_watch, SYS_fanotify_init, SYS_truncate,                      /* Files, without opening them. */
    SYS_sendmsg, SYS_sendmmsg,                     /* A file on its way through a socket is in no process's list. */
    SYS_unshare, SYS_setns, SYS_bpf, SYS_userfaultfd, SYS_syslog,
};

/* Programs fall back to something else if these seem not to exist. */
static const int absent[] = {
    SYS_clone3, SYS_openat2, SYS_io_uring_setup, /* A filter cannot see what they are asked to do. */
    SYS_memfd_create, 447 /* memfd_secret */,    /* Memory that no process is charged for. */
    SYS_vmsplice, SYS_io_setup, 444 /* landlock_create_ruleset */, /* They keep pages or files out of sight. */
    SYS_pidfd_open, SYS_pidfd_send_signal, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo,
    SYS_fallocate,                               /* It could fill a disk between two looks. */
    SYS_timer_create,                            /* It could wake a stopped bot. */
};

/* Harmless programs make these calls, so they succeed and do nothing. */
static const int ignored[] = {
    SYS_setsid, SYS_setpgid,                     /* One signal to the group must reach every descendant. */
    SYS_setpriority, SYS_ioprio_set, SYS_sched_setaffinity, SYS_sched_setscheduler, SYS_sched_setparam,
    SYS_sched_setattr, SYS_sync, SYS_syncfs,
    SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat,  /* Landlock does not guard a file's metadata. */
    SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr,
#ifdef __x86_64__
    SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat,
#endif
};

struct filter {
    struct sock_filter code[INSTRUCTIONS_MAX];
    unsigned short length;
};

static void add(struct filter *filter, uint16_t code, uint32_t value, uint8_t skip_if, uint8_t skip_unless)
{
    filter->code[filter->length++] = (struct sock_filter){code, skip_if, skip_unless, value};
}

static void load(struct filter *filter, uint32_t offset)
{
    add(filter, BPF_LD | BPF_W | BPF_ABS, offset, 0, 0);
}

static void answer_each(struct filter *filter, const int *calls, size_t count, uint32_t answer)
{
    for (size_t index = 0; index < count; index++) {
        add(filter, BPF_JMP | BPF_JEQ, calls[index], 0, 1);
        add(filter, BPF_RET, answer, 0, 0);
    }
}

enum test { IS, IS_NOT };

/* Refuses a call if the masked low half of an argument is, or is not, the value. */
static void refuse_if(struct filter *filter, int call, int argument, uint32_t mask, enum test test, uint32_t value)
{
    add(filter, BPF_JMP | BPF_JEQ, call, 0, 5);
    load(filter, offsetof(struct seccomp_data, args) + sizeof(uint64_t) * argument);
    add(filter, BPF_ALU | BPF_AND, mask, 0, 0);
    add(filter, BPF_JMP | BPF_JEQ, value, test == IS_NOT, test == IS);
    add(filter, BPF_RET, FAIL(EPERM), 0, 0);
    load(filter, offsetof(struct seccomp_data, nr));
}

static void refuse_by_argument(struct filter *filter, bool are_signals_scoped)
{
    const uint32_t whole = UINT32_MAX, socket_type = 0xf, ioctl_family = 0xff00;
    refuse_if(filter, SYS_clone, 0, CLONE_NEWUSER | CLONE_PARENT, IS_NOT, 0);
    refuse_if(filter, SYS_socketpair, 0, whole, IS_NOT, AF_UNIX);
    refuse_if(filter, SYS_socketpair, 1, socket_type, IS, SOCK_DGRAM); /* It could send to a named socket. */
    refuse_if(filter, SYS_socketpair, 1, socket_type, IS, SOCK_RAW);
    refuse_if(filter, SYS_prlimit64, 0, whole, IS_NOT, 0);
    refuse_if(filter, SYS_ioctl, 1, ioctl_family, IS_NOT, FIONREAD & ioctl_family); /* Those of terminals and pipes. */
    refuse_if(filter, SYS_fcntl, 1, whole, IS, F_SETOWN); /* These three have the kernel send signals. */
    refuse_if(filter, SYS_fcntl, 1, whole, IS, F_SETOWN_EX);
    refuse_if(filter, SYS_fcntl, 1, whole, IS, F_SETSIG);
    refuse_if(filter, SYS_fcntl, 1, whole, IS, F_SETLEASE);
    /* Before its third version, Landlock lets a file that may be read be emptied as it is opened. */
    refuse_if(filter, SYS_openat, 2, O_ACCMODE | O_TRUNC, IS, O_RDONLY | O_TRUNC);
    refuse_if(filter, SYS_openat, 2, O_ACCMODE, IS, O_ACCMODE);
#ifdef __x86_64__
    refuse_if(filter, SYS_open, 1, O_ACCMODE | O_TRUNC, IS, O_RDONLY | O_TRUNC);
    refuse_if(filter, SYS_open, 1, O_ACCMODE, IS, O_ACCMODE);
#endif
    refuse_if(filter, SYS_kill, 1, whole, IS, SIGCONT);
    refuse_if(filter, SYS_tgkill, 2, whole, IS, SIGCONT);
    if (!are_signals_scoped) {
        refuse_if(filter, SYS_kill, 0, whole, IS_NOT, getpid());
        refuse_if(filter, SYS_tgkill, 0, whole, IS_NOT, getpid());
    }
}

/* What a bot holds is read from /proc: one list of open files for each process, and a fixed size for each buffer. */
static void refuse_hiding(struct filter *filter)
{
    const uint32_t whole = UINT32_MAX, close_range = 436, unshare_first = 2;
    refuse_if(filter, SYS_prctl, 0, whole, IS, PR_SET_DUMPABLE);
    refuse_if(filter, SYS_clone, 0, CLONE_THREAD | CLONE_FILES, IS, CLONE_THREAD);
    refuse_if(filter, close_range, 2, unshare_first, IS, unshare_first);
    refuse_if(filter, SYS_fcntl, 1, whole, IS, F_SETPIPE_SZ);
    refuse_if(filter, SYS_setsockopt, 2, whole, IS, SO_SNDBUF);
}

int quadrature_filter_syscalls(bool are_signals_scoped)
{
    struct filter filter = {.length = 0};
    load(&filter, offsetof(struct seccomp_data, arch));
    add(&filter, BPF_JMP | BPF_JEQ, ARCHITECTURE, 1, 0);
    add(&filter, BPF_RET, SECCOMP_RET_KILL_PROCESS, 0, 0);
    load(&filter, offsetof(struct seccomp_data, nr));
    add(&filter, BPF_JMP | BPF_JGT, LAST_KNOWN, 0, 1);
    add(&filter, BPF_RET, FAIL(ENOSYS), 0, 0);
    answer_each(&filter, refused, COUNT(refused), FAIL(EPERM));
    answer_each(&filter, absent, COUNT(absent), FAIL(ENOSYS));
    answer_each(&filter, ignored, COUNT(ignored), FAIL(0));
    refuse_by_argument(&filter, are_signals_scoped);
    refuse_hiding(&filter);
    add(&filter, BPF_RET, SECCOMP_RET_ALLOW, 0, 0);
    struct sock_fprog program = {filter.length, filter.code};
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) ? errno : 0;
}
#endif
