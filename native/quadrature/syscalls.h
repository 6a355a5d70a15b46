#pragma once
#include <stdbool.h>

#if defined(__linux__) && (defined(__x86_64__) || defined(__aarch64__))
#define QUADRATURE_CAN_CONTAIN
#endif

/* Installs the seccomp filter. If Landlock does not keep signals in, a bot may signal only itself. Gives an errno. */
int quadrature_filter_syscalls(bool are_signals_scoped);
