// Package poolreuse formats log lines in pooled buffers.
package poolreuse

import (
	"bytes"
	"io"
)

type Logger struct{ free chan *bytes.Buffer }

func New() *Logger { return &Logger{free: make(chan *bytes.Buffer, 4)} }

func (l *Logger) Log(w io.Writer, message string) error {
	var buf *bytes.Buffer
	select {
	case buf = <-l.free:
		buf.Reset()
	default:
		buf = new(bytes.Buffer)
	}
	buf.WriteString("info: " + message)
	line := buf.Bytes()
	select { // window
	case l.free <- buf: // window
	default:
	}
	_, err := w.Write(line) // window
	return err
}
