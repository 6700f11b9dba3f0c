package cilog

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"repro/lazy"

	"golang.org/x/text/encoding/unicode"
)

// The limits of what is read and kept.
const (
	maxLine     = 16 << 10 // of a line in an excerpt
	maxExcerpts = 4 << 20  // for one list of signs, and for all that is Reported
	maxReport   = 64 << 20 // of one XML report
	maxZip      = 1 << 30  // packed or expanded
	maxJobs     = 10_000   // in one log, and entries in one zip

	maxRaw    = 128 << 10 // of a line that still has its prefixes and colours
	maxHeld   = 16 << 20  // of lines that may yet turn out to be near a sign
	blockSize = 64 << 10
)

var (
	errEmpty  = errors.New("it is empty")
	errBinary = errors.New("it is a binary file, and not a log, a JUnit XML report or a zip of those")
	errFolder = errors.New("it is a folder: give one log or report in it, or a zip of it")
	errZip    = errors.New("it is a zip within a zip, which is not opened")

	xmlStart = lazy.MustCompile(`(?i)^<(?:\?xml|testsuite|!--(?s:.*)<testsuite)`)
)

// Read reads a log, a JUnit XML report or a zip of those, and keeps the stretches around each list of signs.
// Where there are several jobs, the Facts are those of the one that failed, and its excerpts come first.
func Read(ctx context.Context, r io.Reader, signs [][]string) (Log, error) {
	return untilDone(ctx, "the log", func() (Log, error) { return read(ctx, r, signs) })
}

// ReadFile is Read for a file.
func ReadFile(ctx context.Context, path string, signs [][]string) (Log, error) {
	return untilDone(ctx, path, func() (Log, error) {
		f, err := os.Open(path)
		if err != nil {
			return Log{}, errors.Unwrap(err)
		}
		defer func() { _ = f.Close() }()
		if info, err := f.Stat(); err == nil && info.IsDir() {
			return Log{}, errFolder
		}
		return read(ctx, f, signs)
	})
}

// untilDone returns on an interrupt even if the work waits for a terminal or a pipe.
func untilDone(ctx context.Context, name string, work func() (Log, error)) (Log, error) {
	var log Log
	done := make(chan error, 1)
	go func() {
		var err error
		log, err = work()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return Log{}, ctx.Err()
	case err := <-done:
		if err != nil {
			return Log{}, fmt.Errorf("cannot read %s: %w", name, err)
		}
		return log, nil
	}
}

func read(ctx context.Context, r io.Reader, signs [][]string) (Log, error) {
	s, in := newScanner(signs), bufio.NewReaderSize(interruptible{ctx, r}, blockSize)
	err := s.readText(in, s.newJob())
	if errors.Is(err, errZip) {
		err = s.readZip(ctx, r, in)
	}
	return s.result(), err
}

// readText reads a log or a report, whichever its start shows it to be. It consumes nothing of a zip.
func (s *scanner) readText(in *bufio.Reader, j *job) error {
	head, err := in.Peek(blockSize)
	if bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff")) {
		if err == nil || errors.Is(err, io.EOF) {
			in = bufio.NewReaderSize(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Reader(in), blockSize)
			head, err = in.Peek(blockSize)
		}
	}
	start := bytes.TrimLeft(head, bom+" \t\r\n")
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case err != nil && len(start) == 0:
		return errEmpty
	case has(head, "PK\x03\x04") || has(head, "PK\x05\x06"):
		return errZip
	case isBinary(head):
		return errBinary
	case xmlStart().Match(start):
		return s.readReport(in)
	}
	return s.readLines(in, j)
}

// isBinary allows for the stray control characters that tests print. In packed data they are one byte in eleven.
func isBinary(head []byte) bool {
	controls := 0
	for _, c := range head {
		if c < '\a' || c > '\r' && c < ' ' && c != escape {
			controls++
		}
	}
	return controls > 2 && controls > len(head)/20
}

type interruptible struct {
	ctx context.Context
	r   io.Reader
}

func (i interruptible) Read(p []byte) (int, error) {
	if err := i.ctx.Err(); err != nil {
		return 0, err
	}
	return i.r.Read(p)
}
