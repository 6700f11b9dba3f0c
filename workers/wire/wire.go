// Package wire is the protocol between repro and its agent.
//
// The two ends exchange gob-encoded Frames over one byte stream. repro sends
// one request at a time and the agent answers each with a Reply; Tunnel frames
// travel both ways at any time. When the stream ends, the agent kills what it
// started and exits. Both ends come from one build, so there are no versions.
package wire

import (
	"bufio"
	"encoding/gob"
	"io"
	"sync"
)

// Where things are inside a container or sandbox.
const (
	BaseDir     = "/repro" // holds all that follow, but for HOME
	AgentPath   = "/repro/agent"
	SnapshotDir = "/repro/snap"     // sources and build output; put back after each attempt
	PristineDir = "/repro/pristine" // SnapshotDir as the build left it
	WritesDir   = "/repro/writes"   // where SnapshotDir is an overlay of the agent's, its upper layer
	DepsDir     = "/repro/deps"     // fetched dependencies; read-only to tests
	CacheDir    = "/repro/cache"    // compile caches; there during builds only
	HomeDir     = "/home/repro"
	Hostname    = "repro"
	UserName    = "repro"
	// UserID is one that neither images nor hosts hand out, and that still fits a remapped range.
	UserID = 54321
)

// SystemDirs are the parts of the host that a sandbox shows, read-only.
var SystemDirs = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix"}

// ScratchDirs are the folders outside the snapshot that tests are expected to write to.
var ScratchDirs = []string{"/tmp", "/var/tmp", "/dev/shm", HomeDir}

// A Frame holds exactly one message.
type Frame struct {
	Jail    *Jail
	Setup   *Setup
	Attempt *Attempt
	Seal    *Seal
	List    *List
	Shell   *Shell
	// Get and Put name a folder, which travels as a tar archive in Screen or Keys frames.
	Get, Put string
	Reply    *Reply

	// Ping is sent back as it is, at any time.
	Ping bool

	// These travel while a request is being served.
	Tunnel       *Tunnel
	Ask          *Ask
	Loan         *Loan
	Keys, Screen *Text
}

// A Reply answers one request.
type Reply struct {
	Err      string
	Observed Observed         // for Setup
	Outcome  Outcome          // for Attempt and Shell
	Stamps   map[string]Stamp // for List
}

// A Conn sends and receives frames. Send is safe for concurrent use.
type Conn struct {
	dec *gob.Decoder
	mu  sync.Mutex
	enc *gob.Encoder
	buf *bufio.Writer
}

// NewConn speaks the protocol over r and w.
func NewConn(r io.Reader, w io.Writer) *Conn {
	buf := bufio.NewWriter(w)
	return &Conn{dec: gob.NewDecoder(r), enc: gob.NewEncoder(buf), buf: buf}
}

// Send writes one frame.
func (c *Conn) Send(f Frame) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.enc.Encode(&f); err != nil {
		return err
	}
	return c.buf.Flush()
}

// Receive reads the next frame.
func (c *Conn) Receive() (Frame, error) {
	var f Frame
	err := c.dec.Decode(&f)
	return f, err
}
