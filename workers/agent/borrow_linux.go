package agent

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"repro/workers/wire"
)

var (
	pathCalls = append([]int{unix.SYS_EXECVE, unix.SYS_CHDIR}, oldPathCalls...)
	// atCalls take a folder's descriptor, and then a path from there.
	atCalls = []int{
		unix.SYS_OPENAT, unix.SYS_OPENAT2, unix.SYS_NEWFSTATAT, unix.SYS_STATX, unix.SYS_FACCESSAT, unix.SYS_FACCESSAT2,
		unix.SYS_READLINKAT, unix.SYS_EXECVEAT, unix.SYS_MKDIRAT,
	}
)

// A borrower watches which paths an attempt looks for. Before a call can fail
// for want of one, it asks repro for that file, so that a single attempt finds
// all that a test would take from the developer's machine.
type borrower struct {
	slot *slot
	ask  func(wire.Ask) wire.Loan
	// absent holds each path that was looked at, and whether it was lacking and stayed so.
	absent, listed map[string]bool
	// hollow holds the files that a listing showed, and that have no data yet.
	hollow map[string]bool
	dialed map[netip.AddrPort]bool
	bound  map[uint16]bool
}

func newBorrower(s *slot, ask func(wire.Ask) wire.Loan) *borrower {
	return &borrower{
		slot: s, ask: ask, absent: map[string]bool{"/": false}, listed: map[string]bool{}, hollow: map[string]bool{},
		dialed: map[netip.AddrPort]bool{}, bound: map[uint16]bool{},
	}
}

func (*borrower) calls() []int {
	return slices.Concat(pathCalls, atCalls, []int{unix.SYS_GETDENTS64, unix.SYS_CONNECT, unix.SYS_BIND})
}

func (b *borrower) enter(thread, call int, args [6]uint64) {
	switch call {
	case unix.SYS_GETDENTS64:
		b.list(b.folder(thread, args[0]))
	case unix.SYS_CONNECT:
		b.dialed[socketAddress(peek(thread, args[1], 24, false))] = true
	case unix.SYS_BIND:
		b.bound[socketAddress(peek(thread, args[1], 24, false)).Port()] = true
	default:
		here := int64(unix.AT_FDCWD)
		from, address := uint64(here), args[0]
		if slices.Contains(atCalls, call) {
			from, address = args[0], args[1]
		}
		path := string(peek(thread, address, unix.PathMax, true))
		if path != "" && !filepath.IsAbs(path) {
			path = filepath.Join(b.folder(thread, from), path)
		}
		if filepath.IsAbs(path) {
			b.look(filepath.Clean(path))
		}
	}
}

// folder returns the path behind a descriptor. Without a capability, root may read that only as the process's own user.
func (b *borrower) folder(thread int, descriptor uint64) string {
	link := fmt.Sprintf("/proc/%d/fd/%d", thread, int32(descriptor))
	if int32(descriptor) == unix.AT_FDCWD {
		link = fmt.Sprintf("/proc/%d/cwd", thread)
	}
	if b.slot.switchesUser() {
		_, _ = unix.Setfsgid(wire.UserID), unix.Setfsuid(wire.UserID)
		defer func() { _, _ = unix.Setfsuid(0), unix.Setfsgid(0) }()
	}
	path, _ := os.Readlink(link)
	return path
}

func ofKernel(path string) bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return top == "proc" || top == "sys" || top == "dev"
}

// look borrows a path if it is lacking, and reports whether it still is. Each
// is judged once, so that a file which the test deletes does not come back.
func (b *borrower) look(path string) (absent bool) {
	if absent, known := b.absent[path]; known || ofKernel(path) {
		return absent
	}
	_, err := os.Lstat(path)
	if absent = errors.Is(err, fs.ErrNotExist); absent && !b.look(filepath.Dir(path)) || b.hollow[path] {
		if loan := b.ask(wire.Ask{Path: path}); len(loan.Files) > 0 {
			// The kernel follows a link with no further call to see.
			link := loan.Files[0].Link
			absent = b.slot.place(loan.Files) != nil || link != "" && b.look(link)
		}
	}
	b.absent[path] = absent
	return absent
}

func (b *borrower) list(dir string) {
	if b.listed[dir] || !filepath.IsAbs(dir) || ofKernel(dir) {
		return
	}
	b.listed[dir] = true
	files := slices.DeleteFunc(b.ask(wire.Ask{Path: dir, List: true}).Files, func(f wire.File) bool {
		_, known := b.absent[f.Path]
		_, err := os.Lstat(f.Path)
		return known || err == nil
	})
	for _, f := range files {
		b.hollow[f.Path] = true
	}
	_ = b.slot.place(files) // what cannot be put there stays lacking
}

// report adds what was listed and never opened, and each address that the attempt dialled and did not serve itself.
func (b *borrower) report(out *wire.Outcome) {
	for address := range b.dialed {
		if address.IsValid() && (!address.Addr().IsLoopback() || !b.bound[address.Port()]) {
			out.Dialed = append(out.Dialed, address)
		}
	}
	out.Listed = slices.DeleteFunc(slices.Sorted(maps.Keys(b.hollow)), func(path string) bool { _, opened := b.absent[path]; return opened })
}

// socketAddress reads a struct sockaddr. Any family but IP gives the zero value.
func socketAddress(raw []byte) (address netip.AddrPort) {
	if len(raw) < 24 {
		return address
	}
	var ip netip.Addr
	switch binary.NativeEndian.Uint16(raw) {
	case unix.AF_INET:
		ip = netip.AddrFrom4([4]byte(raw[4:8]))
	case unix.AF_INET6:
		ip = netip.AddrFrom16([16]byte(raw[8:24])).Unmap()
	default:
		return address
	}
	if ip.IsUnspecified() { // dialling it reaches loopback
		ip = netip.IPv6Loopback()
	}
	return netip.AddrPortFrom(ip, binary.BigEndian.Uint16(raw[2:]))
}
