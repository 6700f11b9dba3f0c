package glibc

// #include <gnu/libc-version.h>
import "C"

func version() string { return C.GoString(C.gnu_get_libc_version()) }
