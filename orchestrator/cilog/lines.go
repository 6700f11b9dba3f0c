package cilog

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

const (
	githubShape = dateShape + clockShape + ".0000000Z"
	gitlabShape = dateShape + clockShape + ".000000Z "
)

// A router takes the frame off each line of a file, and hands the line to its job.
type router struct {
	*scanner
	own    *job
	named  map[string]*job // by the first column of gh's output
	queue  [32]queued      // GitLab's latest lines, which may yet be continued
	oldest int
	newest int // one past it
}

type queued struct {
	stream [3]byte
	text   []byte
}

func (s *scanner) readLines(in *bufio.Reader, j *job) error {
	r := router{scanner: s, own: j, named: map[string]*job{}}
	var long []byte
	for first, crlf := true, false; ; first = false {
		line, err := in.ReadSlice('\n')
		if err != nil && errors.Is(err, bufio.ErrBufferFull) {
			for long = append(long[:0], line...); errors.Is(err, bufio.ErrBufferFull); {
				line, err = in.ReadSlice('\n')
				long = extended(long, line)
			}
			line = long
		}
		if len(line) > 0 {
			// GitLab continues a line after a carriage return, which must stay unless the whole file has them.
			if line = bytes.TrimSuffix(line, []byte("\n")); first {
				crlf = bytes.HasSuffix(line, []byte("\r"))
			}
			if crlf {
				line = bytes.TrimSuffix(line, []byte("\r"))
			}
			if r.route(line); len(r.named) > maxJobs {
				return fmt.Errorf("it has more than the limit of %d jobs", maxJobs)
			}
		}
		if err != nil {
			if r.drain(); errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
	}
}

func (r *router) route(line []byte) {
	line = withoutBOM(line)
	text, stamped := afterGitHubStamp(line)
	if !stamped && r.enqueue(line) {
		return
	}
	r.drain()
	j := r.own
	if !stamped {
		if name, rest, ok := bytes.Cut(line, []byte("\t")); ok {
			_, rest, ok = bytes.Cut(rest, []byte("\t"))
			// The later lines of one message have gh's columns and no time.
			if rest, stamped = afterGitHubStamp(withoutBOM(rest)); stamped && r.named[string(name)] == nil {
				r.named[string(name)] = r.newJob()
			}
			if named := r.named[string(name)]; ok && named != nil {
				j, text = named, unescaped(rest)
			}
		}
	}
	if stamped {
		j.facts.system(github)
	}
	j.take(text)
}

func withoutBOM(line []byte) []byte {
	for has(line, bom) {
		line = line[len(bom):]
	}
	return line
}

func afterGitHubStamp(line []byte) ([]byte, bool) {
	if len(line) < len(githubShape) || line[len(githubShape)-1] != 'Z' || !shaped(line, githubShape) {
		return line, false
	}
	return bytes.TrimPrefix(line[len(githubShape):], []byte(" ")), true
}

// unescaped puts back the escapes that were spelled out to keep a terminal safe.
func unescaped(line []byte) []byte {
	if bytes.Contains(line, []byte("^[[")) {
		return bytes.ReplaceAll(line, []byte("^[["), []byte("\x1b["))
	}
	return line
}

// enqueue takes a line that has GitLab's time and stream.
func (r *router) enqueue(line []byte) bool {
	const at = len(gitlabShape)
	if len(line) < at+3 || line[at+2] != 'O' && line[at+2] != 'E' || !shaped(line, gitlabShape) {
		return false
	}
	stream, rest := [3]byte(line[at:]), line[at+3:]
	if len(rest) > 0 && rest[0] != ' ' && rest[0] != '+' {
		return false
	}
	r.own.facts.system(gitlab)
	for n := r.newest - 1; has(rest, "+") && n >= r.oldest; n-- {
		if q := &r.queue[n%len(r.queue)]; q.stream == stream {
			q.text = extended(q.text, rest[1:])
			return true
		}
	}
	if r.newest-r.oldest == len(r.queue) {
		r.dequeue()
	}
	q := &r.queue[r.newest%len(r.queue)]
	q.stream, q.text = stream, extended(q.text[:0], rest[min(1, len(rest)):])
	r.newest++
	return true
}

func (r *router) dequeue() {
	r.own.take(r.queue[r.oldest%len(r.queue)].text)
	r.oldest++
}

func (r *router) drain() {
	for r.oldest < r.newest {
		r.dequeue()
	}
}
