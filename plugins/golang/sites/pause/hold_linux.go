package pause

import (
	"runtime"
	"syscall"
	"unsafe"
)

// In nanoseconds.
const (
	oversleep    = 80e3 // the kernel's timer slack, and waking
	longestSlice = 1e6
)

// hold lets real time pass, which package time does not within testing/synctest.
// A sleep keeps the processor from other goroutines for a while, so the first
// slices, when they most likely have work, are the shortest.
func hold(length int64) {
	start := clock()
	for {
		runtime.Gosched()
		elapsed := clock() - start
		if elapsed >= length {
			return
		}
		slice := elapsed / 4
		if slice > longestSlice {
			slice = longestSlice
		}
		if most := length - elapsed - oversleep; slice > most {
			slice = most
		}
		if slice > 0 {
			t := syscall.NsecToTimespec(slice)
			_ = syscall.Nanosleep(&t, nil)
		}
	}
}

func clock() int64 {
	const monotonic = 1
	var t syscall.Timespec
	_, _, _ = syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, monotonic, uintptr(unsafe.Pointer(&t)), 0)
	return t.Nano()
}
