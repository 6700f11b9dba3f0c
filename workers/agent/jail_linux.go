package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"repro/workers/wire"
)

// keptCapabilities are Docker's defaults, less MKNOD: a jail has no device cgroup.
var keptCapabilities = []int{
	unix.CAP_CHOWN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_FSETID, unix.CAP_KILL, unix.CAP_SETGID,
	unix.CAP_SETUID, unix.CAP_SETPCAP, unix.CAP_NET_BIND_SERVICE, unix.CAP_NET_RAW, unix.CAP_SYS_CHROOT,
	unix.CAP_AUDIT_WRITE, unix.CAP_SETFCAP,
}

// jail builds a root file system from the host's and moves the agent into it.
func (s *slot) jail(j wire.Jail) error {
	s.jailed, s.rootless = true, j.Rootless
	syscall.Umask(0o022)
	m := &mounter{root: filepath.Join(j.Dir, "root")}
	// First of all, so that no mount below can reach the host.
	m.do("make mounts private", func() error { return unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "") })
	m.mount("tmpfs", "/", 0, "mode=755")
	for _, dir := range wire.SystemDirs {
		m.mirror(dir, dir)
	}
	m.etc()
	m.kernel(j)
	for _, dir := range []string{"/tmp", "/var/tmp", wire.HomeDir} {
		m.bind(m.folder(j.Dir, "scratch"+dir), dir, true)
	}
	if m.snapshot(j); m.overlaid {
		s.upper = wire.WritesDir
	}
	m.mounts(j)
	m.do("enter the sandbox", func() error {
		return errors.Join(unix.Chdir(m.root), unix.PivotRoot(".", "."), unix.Unmount(".", unix.MNT_DETACH), unix.Chdir("/"))
	})
	if j.OwnNet {
		m.do("set up the network", func() error { return errors.Join(unix.Sethostname([]byte(wire.Hostname)), loopbackUp()) })
	}
	// With its own namespace the group is the root, where runtimes look for their limits.
	m.do("enter the cgroup", func() error { return unix.Unshare(unix.CLONE_NEWCGROUP) })
	m.do("drop capabilities", dropCapabilities)
	return m.err
}

// A mounter assembles a root file system. After its first error it does nothing.
type mounter struct {
	root     string
	err      error
	overlaid bool // wire.WritesDir is there
}

func (m *mounter) do(what string, step func() error) {
	if m.err == nil {
		if err := step(); err != nil {
			m.err = fmt.Errorf("%s: %w", what, err)
		}
	}
}

func (m *mounter) folder(parent, name string) string {
	dir := filepath.Join(parent, name)
	m.do("make "+name, func() error { return os.MkdirAll(dir, 0o755) })
	return dir
}

func (m *mounter) mount(kind, at string, flags uintptr, options string) {
	dir := m.folder(m.root, at)
	m.do("mount "+kind+" at "+at, func() error { return unix.Mount(kind, dir, kind, flags|unix.MS_NOSUID, options) })
}

// attempt runs steps that may fail, and reports whether they worked.
func (m *mounter) attempt(steps func()) bool {
	if m.err != nil {
		return true
	}
	steps()
	worked := m.err == nil
	m.err = nil
	return worked
}

func (m *mounter) bind(from, at string, writable bool) {
	to := filepath.Join(m.root, at)
	m.do("mount "+from, func() error {
		info, err := os.Stat(from)
		if err != nil {
			return err
		}
		if _, err = os.Lstat(to); err != nil && info.IsDir() {
			err = os.MkdirAll(to, 0o755)
		} else if err != nil {
			err = errors.Join(os.MkdirAll(filepath.Dir(to), 0o755), os.WriteFile(to, nil, 0o644))
		}
		if err = errors.Join(err, unix.Mount(from, to, "", unix.MS_BIND|unix.MS_REC, "")); err != nil || writable {
			return err
		}
		return setReadOnly(to, unix.AT_RECURSIVE)
	})
}

func (m *mounter) link(target, at string) {
	m.do("link "+at, func() error { return os.Symlink(target, filepath.Join(m.root, at)) })
}

// mirror shows a host folder read-only, or repeats it if it is a link.
func (m *mounter) mirror(from, at string) {
	if target, err := os.Readlink(from); err == nil {
		m.link(target, at)
	} else if !errors.Is(err, fs.ErrNotExist) {
		m.bind(from, at, false)
	}
}

// etc links to the host's settings, but for those that make a machine its owner's.
func (m *mounter) etc() {
	const hostEtc = "/.etc" // as deep as /etc, so that relative links still work
	m.bind("/etc", hostEtc, false)
	etc := m.folder(m.root, "/etc")
	entries, _ := names("/etc")
	for _, name := range entries {
		switch name {
		case "passwd", "group", "resolv.conf", "hosts":
			m.do("copy /etc/"+name, func() error { return os.WriteFile(etc+"/"+name, []byte(readText("/etc/"+name)), 0o644) })
		case "localtime", "timezone", "hostname", "gitconfig", "environment", "shadow", "gshadow":
		default:
			m.link(hostEtc+"/"+name, "/etc/"+name)
		}
	}
}

func (m *mounter) kernel(j wire.Jail) {
	m.mount("proc", "/proc", unix.MS_NODEV|unix.MS_NOEXEC, "")
	if j.OwnNet {
		// As in Docker, any user may listen on any port of a private network.
		_ = os.WriteFile(m.root+"/proc/sys/net/ipv4/ip_unprivileged_port_start", []byte("0"), 0)
	}
	for _, path := range []string{"/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus"} {
		m.mirror(m.root+path, path)
	}
	if !m.attempt(func() { m.mount("sysfs", "/sys", unix.MS_RDONLY|unix.MS_NODEV|unix.MS_NOEXEC, "") }) {
		m.bind("/sys", "/sys", false) // a user namespace may not mount it for the host's network
	}
	m.mount("tmpfs", "/sys/fs/cgroup", 0, "mode=755")
	for controller, group := range j.Cgroups {
		m.bind(group, "/sys/fs/cgroup/"+controller, false)
	}
	m.folder(m.root, "/dev")
	for _, device := range []string{"null", "zero", "full", "random", "urandom", "tty"} {
		m.bind("/dev/"+device, "/dev/"+device, true)
	}
	m.mount("tmpfs", "/dev/shm", unix.MS_NODEV, "size=64m")
	m.mount("devpts", "/dev/pts", 0, "newinstance,ptmxmode=666")
	m.link("pts/ptmx", "/dev/ptmx")
	m.link("/proc/self/fd", "/dev/fd")
	for fd, name := range []string{"stdin", "stdout", "stderr"} {
		m.link(fmt.Sprint("/proc/self/fd/", fd), "/dev/"+name)
	}
}

// snapshot gives the slot a copy of its own: an overlay where the file system allows one.
func (m *mounter) snapshot(j wire.Jail) {
	switch {
	case j.Building && j.Base == "":
		m.bind(j.Snapshot, wire.SnapshotDir, true)
	case j.Building:
		m.bind(j.Base, wire.PristineDir, false)
		m.overlay(j, wire.SnapshotDir, j.Snapshot, j.Base)
	case j.Base != "":
		m.overlay(j, wire.PristineDir, "", j.Snapshot, j.Base)
		m.overlay(j, wire.SnapshotDir, m.folder(j.Dir, "upper"), j.Snapshot, j.Base)
	default:
		m.bind(j.Snapshot, wire.PristineDir, false)
		if !m.attempt(func() { m.overlay(j, wire.SnapshotDir, m.folder(j.Dir, "upper"), j.Snapshot) }) {
			own := filepath.Join(j.Dir, "copy")
			m.do("copy the snapshot", func() error { return copyTree(j.Snapshot, own) })
			m.bind(own, wire.SnapshotDir, true)
		}
	}
}

// overlay mounts layers, the topmost first. Without an upper folder for its writes, it is read-only.
func (m *mounter) overlay(j wire.Jail, at, upper string, layers ...string) {
	escape := strings.NewReplacer(`\`, `\\`, ",", `\,`, ":", `\:`).Replace
	for i := range layers {
		layers[i] = escape(layers[i])
	}
	// A renamed folder would bring files to a new place without copying them up, where no restorer sees them.
	options := "redirect_dir=nofollow,lowerdir=" + strings.Join(layers, ":")
	if upper != "" { // without volatile, each unmount would flush the whole host file system
		options += fmt.Sprintf(",volatile,upperdir=%s,workdir=%s", escape(upper), escape(m.folder(j.Dir, "work")))
	}
	if j.Rootless {
		options += ",userxattr"
	}
	if m.mount("overlay", at, 0, options); upper != "" {
		m.bind(upper, wire.WritesDir, false)
		m.overlaid = m.err == nil
	}
}

// mounts hides the user's own folders where a system folder holds them, and
// then adds the jail's mounts, which may lie within those.
func (m *mounter) mounts(j wire.Jail) {
	for _, dir := range j.Hidden {
		if slices.ContainsFunc(wire.SystemDirs, func(system string) bool { return strings.HasPrefix(dir, system+"/") }) {
			m.mount("tmpfs", dir, 0, "mode=755,size=1m")
			defer m.do("hide "+dir, func() error { return setReadOnly(m.root+dir, 0) })
		}
	}
	for _, mount := range j.Mounts {
		m.bind(mount.From, mount.To, mount.Writable)
	}
}

func setReadOnly(path string, flags uint) error {
	err := unix.MountSetattr(unix.AT_FDCWD, path, flags, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NOSUID})
	if errors.Is(err, unix.ENOSYS) {
		return errors.New("the sandbox needs Linux 5.12 or later")
	}
	return err
}

func loopbackUp() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	lo, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	lo.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, lo)
}

// dropCapabilities limits what the agent's children can gain; it keeps its own.
func dropCapabilities() error {
	for c := 0; ; c++ {
		if slices.Contains(keptCapabilities, c) {
			continue
		}
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, uintptr(c), 0, 0, 0); errors.Is(err, unix.EINVAL) {
			return nil // past the kernel's last
		} else if err != nil {
			return err
		}
	}
}
