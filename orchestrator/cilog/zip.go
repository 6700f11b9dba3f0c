package cilog

import (
	"archive/zip"
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"repro/lazy"
)

var errLargeZip = fmt.Errorf("it is a zip that expands past the limit of %d GiB", maxZip>>30)

// readZip reads a zip in place if source is a file, and else from a copy of in.
func (s *scanner) readZip(ctx context.Context, source, in io.Reader) error {
	if f, ok := source.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			return s.readEntries(ctx, f, info.Size())
		}
	}
	f, err := os.CreateTemp("", "repro-log-")
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	if err := os.Remove(f.Name()); err != nil { // at once, so that not even a kill leaves it behind
		return err
	}
	size, err := io.Copy(f, io.LimitReader(in, maxZip+1))
	if err != nil {
		return err
	}
	return s.readEntries(ctx, f, size)
}

func (s *scanner) readEntries(ctx context.Context, r io.ReaderAt, size int64) error {
	files, err := openZip(r, size)
	if err != nil {
		return err
	}
	var unread error // matters only if the failure is nowhere else
	readable, in := false, bufio.NewReaderSize(nil, blockSize)
	for _, entries := range byJob(files) {
		j := s.newJob()
		for _, f := range entries {
			entry, err := f.Open()
			if err == nil {
				in.Reset(interruptible{ctx, entry})
				err = errors.Join(s.readText(in, j), entry.Close())
			}
			switch {
			case err == nil:
				readable = true
			case ctx.Err() != nil:
				return ctx.Err()
			case errors.Is(err, zip.ErrFormat) || errors.Is(err, zip.ErrChecksum):
				return fmt.Errorf("its entry %q is damaged, or larger than it declares", f.Name)
			case !errors.Is(err, errEmpty) && !errors.Is(err, errBinary) && !errors.Is(err, errOtherXML):
				unread = cmp.Or(unread, fmt.Errorf("its entry %q: %w", f.Name, err))
			}
		}
		j.end()
	}
	switch {
	case len(s.reported) > 0 || slices.ContainsFunc(s.jobs, func(j *job) bool { return j.excerpts.signed || j.trouble.kept.line != "" }):
		return nil
	case unread == nil && !readable:
		return errors.New("it is a zip with no log or JUnit XML report in it")
	}
	return unread
}

// openZip judges by the declared sizes. archive/zip holds each entry to its own while it is read.
func openZip(r io.ReaderAt, size int64) ([]*zip.File, error) {
	if size > maxZip {
		return nil, errLargeZip
	}
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return nil, errors.New("it is a zip that is damaged or cut short")
	}
	if len(archive.File) > maxJobs {
		return nil, fmt.Errorf("it is a zip with more than the limit of %d entries", maxJobs)
	}
	left := uint64(maxZip)
	for _, f := range archive.File {
		if f.UncompressedSize64 > left {
			return nil, errLargeZip
		}
		left -= f.UncompressedSize64
	}
	return slices.DeleteFunc(archive.File, func(f *zip.File) bool { return f.FileInfo().IsDir() }), nil
}

var numbered = lazy.MustCompile(`^(-?\d+)_(.*)\.txt$`)

// byJob lists each job's files in order. GitHub has a job as <n>_<job>.txt, as <job>/<n>_<step>.txt or as both, and what came
// before the job began as <job>/system.txt. Any other file is a job of its own.
func byJob(files []*zip.File) (jobs [][]*zip.File) {
	folder := func(f *zip.File) string { return strings.TrimSpace(path.Dir(f.Name)) }
	isSystem := func(f *zip.File) bool { return strings.HasSuffix(f.Name, "/system.txt") }
	folders, system := map[string]bool{}, map[string][]*zip.File{}
	for _, f := range files {
		if folders[folder(f)] = true; isSystem(f) {
			system[folder(f)] = []*zip.File{f}
		}
	}
	whole, steps, number := map[string]bool{}, map[string][]*zip.File{}, map[*zip.File]int{}
	var stepped []string
	for _, f := range files {
		m := numbered().FindStringSubmatch(path.Base(f.Name))
		if m == nil {
			if !isSystem(f) {
				jobs = append(jobs, []*zip.File{f})
			}
		} else if name := path.Join(folder(f), strings.TrimSpace(m[2])); folder(f) == "." || folders[name] {
			whole[name], jobs = true, append(jobs, slices.Concat(system[name], []*zip.File{f}))
			delete(system, name) // jobs may share a name, and no entry is read twice
		} else {
			if steps[folder(f)] == nil {
				stepped = append(stepped, folder(f))
			}
			number[f], _ = strconv.Atoi(m[1])
			steps[folder(f)] = append(steps[folder(f)], f)
		}
	}
	for _, name := range stepped {
		if !whole[name] {
			slices.SortStableFunc(steps[name], func(a, b *zip.File) int { return cmp.Compare(number[a], number[b]) })
			jobs = append(jobs, slices.Concat(system[name], steps[name]))
		}
	}
	return jobs
}
