package agent

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

// oldPathCalls take a path first. Later architectures have only the forms that start at a folder.
var oldPathCalls = []int{unix.SYS_OPEN, unix.SYS_STAT, unix.SYS_LSTAT, unix.SYS_ACCESS, unix.SYS_READLINK, unix.SYS_MKDIR}

// oldPollCalls have only forms with a signal mask on later architectures.
var oldPollCalls = []int{unix.SYS_SELECT, unix.SYS_POLL, unix.SYS_EPOLL_WAIT}
