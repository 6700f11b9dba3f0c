package agent

import (
	"os"
	"strconv"
	"strings"
	"sync"
)

// gauges keeps open the kernel's small files that are read at every attempt, since opening one costs more than reading it.
var gauges sync.Map

// readGauge is readText for the first 4 KiB of such a file.
func readGauge(path string) string {
	file, ok := gauges.Load(path)
	if !ok {
		file, _ = os.Open(path)
		gauges.Store(path, file)
	}
	var text [4096]byte
	n, _ := file.(*os.File).ReadAt(text[:], 0)
	return string(text[:n])
}

// readText gives "" for a file that this kernel does not have.
func readText(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

// field returns the i-th word of text as a number, or 0.
func field(text string, i int) int64 {
	words := strings.Fields(text)
	if i >= len(words) {
		return 0
	}
	n, _ := strconv.ParseInt(words[i], 10, 64)
	return n
}

// keyed returns the number on the line of text that starts with key, or 0.
func keyed(text, key string) int64 {
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(line, key+" "); ok {
			return field(rest, 0)
		}
	}
	return 0
}
