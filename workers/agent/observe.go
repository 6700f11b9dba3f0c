package agent

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"repro/workers/wire"
)

// observe reads the limits back and, if programs are named, each factor, through a child launched exactly as a test is.
func (s *server) observe() (wire.Observed, error) {
	o := wire.Observed{Cores: min(runtime.NumCPU(), cmp.Or(s.setup.Cores, runtime.NumCPU()))}
	if len(s.setup.Programs) > 0 {
		r := s.output(selfPath(), ProbeArg)
		if err := json.Unmarshal(r.Stdout, &o); err != nil {
			return o, fmt.Errorf("no process can start under these limits: %s %s %s", r.StartErr, r.Signal, r.Log)
		}
		o.Libc, o.Locale = s.libc(s.setup.Programs), s.locale()
	}
	s.slot.observe(&o)
	o.Machine.Cores, o.Machine.FreeDisk = runtime.NumCPU(), freeDisk(os.TempDir())
	return o, nil
}

func (s *server) output(argv ...string) wire.Result {
	return s.run(wire.Command{Argv: argv, Stdout: true, Timeout: time.Minute}, wire.Attempt{}, nil)
}

// probe prints what this process finds around it.
func probe() {
	o := wire.Observed{Cores: runtime.NumCPU(), Umask: syscall.Umask(0), UID: os.Getuid(), Timezone: timezone()}
	interfaces, err := net.Interfaces()
	o.Loopback = err == nil && !slices.ContainsFunc(interfaces, func(i net.Interface) bool {
		return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0
	})
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		o.Env = append(o.Env, name)
	}
	slices.Sort(o.Env)
	_ = json.NewEncoder(os.Stdout).Encode(o)
}

// timezone names the zone in effect. A TZ that is not installed silently means
// UTC to a program, so it gives "".
func timezone() string {
	name := strings.TrimPrefix(os.Getenv("TZ"), ":")
	if name == "" {
		name, _ = time.Now().Zone()
		return name
	}
	if _, err := os.Stat("/usr/share/zoneinfo/" + name); err != nil && name != "UTC" {
		return ""
	}
	return name
}

// locale names the locale in effect, or gives "" if the C library does not have it.
func (s *server) locale() string {
	name := cmp.Or(getenv(s.env, "LC_ALL"), getenv(s.env, "LANG"), "C")
	if name == "C" || name == "POSIX" || name == "C.UTF-8" {
		return name
	}
	plain := strings.NewReplacer("-", "")
	installed := strings.Fields(strings.ToLower(plain.Replace(string(s.output("locale", "-a").Stdout))))
	if !slices.Contains(installed, strings.ToLower(plain.Replace(name))) {
		return ""
	}
	return name
}

// libc names the C library of the first program that is linked with one.
func (s *server) libc(programs []string) string {
	if runtime.GOOS == "darwin" {
		return "libSystem"
	}
	version := regexp.MustCompile(`\d+\.\d+(\.\d+)?`)
	for _, program := range programs {
		path, _ := lookPath(program, "", s.env)
		switch loader := interpreter(path); {
		case strings.Contains(loader, "musl"):
			return strings.TrimSpace("musl " + string(version.Find(s.output(loader).Log)))
		case loader != "":
			return strings.TrimSpace("glibc " + string(version.Find(s.output("getconf", "GNU_LIBC_VERSION").Stdout)))
		}
	}
	return "none"
}

func interpreter(path string) string {
	f, err := elf.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }()
	for _, p := range f.Progs {
		if p.Type == elf.PT_INTERP {
			name, _ := io.ReadAll(io.LimitReader(p.Open(), 4096))
			return string(bytes.TrimRight(name, "\x00"))
		}
	}
	return ""
}
