package agent

import (
	"os"
	"time"
)

// A cgroup reads the slot's own control group, of either version.
type cgroup struct {
	dir string
	v2  bool
}

func openCgroup(dir string) cgroup {
	_, err := os.Stat(dir + "/cgroup.controllers")
	return cgroup{dir: dir, v2: err == nil}
}

func (c cgroup) read(v1, v2 string) string {
	if c.v2 {
		return readGauge(c.dir + "/" + v2)
	}
	return readGauge(c.dir + "/" + v1)
}

// cpus is the quota in CPUs, or 0 if there is none.
func (c cgroup) cpus() float64 {
	text := c.read("cpu/cpu.cfs_quota_us", "cpu.max")
	if !c.v2 {
		text += readText(c.dir + "/cpu/cpu.cfs_period_us")
	}
	quota, period := field(text, 0), field(text, 1)
	if quota <= 0 || period <= 0 {
		return 0
	}
	return float64(quota) / float64(period)
}

func (c cgroup) periods() (all, throttled int64) {
	text := c.read("cpu/cpu.stat", "cpu.stat")
	return keyed(text, "nr_periods"), keyed(text, "nr_throttled")
}

func (c cgroup) usage() time.Duration {
	text := c.read("cpuacct/cpuacct.usage", "cpu.stat")
	if c.v2 {
		return time.Duration(keyed(text, "usage_usec")) * time.Microsecond
	}
	return time.Duration(field(text, 0))
}

// memory is the limit in bytes, or 0 if there is none.
func (c cgroup) memory() int64 {
	limit := field(c.read("memory/memory.limit_in_bytes", "memory.max"), 0)
	if limit > 1<<60 { // version 1 spells "none" as a huge number
		return 0
	}
	return limit
}

func (c cgroup) oomKills() int64 {
	return keyed(c.read("memory/memory.oom_control", "memory.events"), "oom_kill")
}
