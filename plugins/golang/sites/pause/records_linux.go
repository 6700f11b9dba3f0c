package pause

import (
	"sync/atomic"
	"syscall"
	"unsafe"
)

// A record is one of plugins.VisitsFile. Goroutines have no order of arrival, so its threads stay 0.
type record struct {
	key            uint64
	visits, paused uint32
}

const (
	recordSize = 16
	growth     = 4096
	maxRecords = 1 << 20
	unrecorded = maxRecords + 1
)

var (
	records *[maxRecords]record
	used    uint32
	spare   record // for sites that the file has no room for
	// The file grows by name, since a test may count or close descriptors.
	fileName *byte
)

// mapRecords maps the most that the file can grow to, so that records never move.
func mapRecords(name string) {
	fd, err := syscall.Open(name, syscall.O_RDWR|syscall.O_CREAT|syscall.O_TRUNC|syscall.O_CLOEXEC, 0666)
	if err != nil {
		return
	}
	if data, err := syscall.Mmap(fd, 0, maxRecords*recordSize, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED); err == nil {
		records = (*[maxRecords]record)(unsafe.Pointer(&data[0]))
		fileName, _ = syscall.BytePtrFromString(name)
	}
	_ = syscall.Close(fd)
}

// newRecord returns the number of the next record. Its callers take turns.
func newRecord(key uint64) uint32 {
	n := atomic.LoadUint32(&used)
	if records == nil || n == maxRecords {
		return unrecorded
	}
	if size := uintptr(n) * recordSize; size%growth == 0 {
		if _, _, errno := syscall.RawSyscall(syscall.SYS_TRUNCATE, uintptr(unsafe.Pointer(fileName)), size+growth, 0); errno != 0 {
			return unrecorded
		}
	}
	atomic.StoreUint64(&records[n].key, key)
	return atomic.AddUint32(&used, 1)
}

func recordAt(number uint32) *record {
	if number == unrecorded {
		return &spare
	}
	return &records[number-1]
}

func (r *record) reach(visits uint32) {
	for {
		if old := atomic.LoadUint32(&r.visits); old >= visits || atomic.CompareAndSwapUint32(&r.visits, old, visits) {
			return
		}
	}
}

func (r *record) addPause() {
	for {
		if old := atomic.LoadUint32(&r.paused); old == 0xffff || atomic.CompareAndSwapUint32(&r.paused, old, old+1) {
			return
		}
	}
}
