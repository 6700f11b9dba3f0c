package plugins

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"
	"time"

	"repro/lazy"
	"repro/profiles"
)

// A driver that offers delay places sites in the project's code when Turn.Delay
// is set, and lists them in Built.Sites. repro chooses each attempt's pauses;
// the driver's runtime only makes them, and counts the visits.

// PausesPlaceholder in a Process's Env stands for the attempt's pauses, as EncodePauses writes them.
const PausesPlaceholder = "{{pauses}}"

// RoundsPlaceholder takes its place for a runtime that can change its pauses from one repeat to the next.
// It stands for one such text, which holds for the whole process, or for one for each round, with commas between.
const RoundsPlaceholder = "{{rounds}}"

// VisitsFile is where a process counts its visits, as it makes them, so that a crash loses none.
// Each site that it reaches gets the next record, in little-endian order:
//
//	8 bytes  the site's key; 0 in an unused record
//	4 bytes  the most visits within one test
//	2 bytes  the pauses made
//	2 bytes  a bit for each thread that came, by order of arrival; or 0
const VisitsFile = "/tmp/.repro-visits"

// MaxVisits within one test close a site, so that a hot loop runs at nearly its own speed.
const MaxVisits = 4096

// A Site is a place where a thread can pause.
type Site struct {
	// ID comes from SiteID.
	ID   string `json:"id"`
	File string `json:"file"` // relative to the repository
	// Line is 0 in an entry that only says that its function exists, and is never reached.
	Line int `json:"line"`
	// After is set if it follows that line's statement.
	After bool `json:"after,omitempty"`
	// Sync is set if it lies next to synchronisation, where windows mostly are.
	Sync bool `json:"sync,omitempty"`
	// Clock is set if the statement waits for a time or reads one, and Limit is that time if it is a constant.
	Clock bool          `json:"clock,omitempty"`
	Limit time.Duration `json:"limit,omitempty"`
}

var notInGroup = lazy.MustCompile(`[^\w.$-]+`)

// SiteID names a site by its function and an anchor, which should survive edits to other statements.
// The anchor must also tell apart functions of one name.
func SiteID(function, anchor string) string {
	return fmt.Sprintf("%s/%.6x", notInGroup().ReplaceAllString(function, "_"), sha256.Sum256([]byte(function+" "+anchor)))
}

// SiteKey returns the twelve hexadecimal digits by which a runtime knows a site.
func SiteKey(id string) string { return id[strings.IndexByte(id, '/')+1:] }

// EncodePauses writes words with spaces between: the nanoseconds that all pauses may total
// and then, for each, the site's key, its first visit, its last or 0, and its nanoseconds.
func EncodePauses(plan profiles.Plan, allowance time.Duration) string {
	text := fmt.Append(nil, int64(allowance))
	for _, p := range plan {
		text = fmt.Appendf(text, " %s %d %d %d", SiteKey(p.Site), p.From, p.To, int64(p.Length))
	}
	return string(text)
}

// A Visit is a record of the VisitsFile.
type Visit struct {
	Key           string
	Count, Paused int
	Threads       uint16
}

// ReadVisits decodes a VisitsFile.
func ReadVisits(data []byte) (visits []Visit) {
	const size = 16
	order := binary.LittleEndian
	for ; len(data) >= size; data = data[size:] {
		if key := order.Uint64(data); key != 0 {
			visits = append(visits, Visit{fmt.Sprintf("%012x", key), int(order.Uint32(data[8:])), int(order.Uint16(data[12:])), order.Uint16(data[14:])})
		}
	}
	return visits
}
