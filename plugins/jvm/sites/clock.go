package sites

import (
	"strings"
	"time"

	"repro/lazy"
	"repro/plugins/jvm/classfile"
)

const timeUnit = "java.util.concurrent.TimeUnit"

var units = map[string]time.Duration{
	"NANOSECONDS": time.Nanosecond, "MICROSECONDS": time.Microsecond, "MILLISECONDS": time.Millisecond,
	"SECONDS": time.Second, "MINUTES": time.Minute, "HOURS": time.Hour, "DAYS": 24 * time.Hour,
}

var (
	readsClock    = lazy.MustCompile(`^java\.(lang\.System\.(nanoTime|currentTimeMillis)|time\.\w+\.now)\(`)
	takesMillis   = lazy.MustCompile(`^(.*\.(sleep|wait|join)|org\.mockito\.Mockito\.(timeout|after))\(J\)`)
	takesDuration = lazy.MustCompile(`\.(sleep|join)\(Ljava/time/Duration;\)`)
)

var durations = map[string]time.Duration{
	"java.time.Duration.ofNanos": time.Nanosecond, "java.time.Duration.ofMillis": time.Millisecond,
	"java.time.Duration.ofSeconds": time.Second, "java.time.Duration.ofMinutes": time.Minute,
}

// clockAt reports whether the last instruction waits for a time or reads one, and returns that time if it is a constant.
func clockAt(pool classfile.Pool, code []classfile.Instruction) (limit time.Duration, ok bool) {
	last := len(code) - 1
	if !code[last].Op.Invokes() {
		return 0, false
	}
	// The arguments, from the last backwards.
	argument := func(back int) classfile.Instruction { return code[max(0, last-back)] }
	unit := func(back int) time.Duration {
		if field := pool.Member(argument(back).Index()); argument(back).Op == classfile.GetStatic && field.Class == timeUnit {
			return units[field.Name]
		}
		return 0
	}
	callee := pool.Member(code[last].Index())
	switch call := callee.Class + "." + callee.Name + callee.Descriptor; {
	case callee.Class == timeUnit:
		return constant(pool, argument(1)) * unit(2), callee.Name == "sleep"
	case strings.Contains(callee.Descriptor, "JLjava/util/concurrent/TimeUnit;)"):
		return constant(pool, argument(2)) * unit(1), true
	case takesMillis().MatchString(call):
		return constant(pool, argument(1)) * time.Millisecond, true
	case takesDuration().MatchString(call):
		if argument(1).Op.Invokes() {
			made := pool.Member(argument(1).Index())
			limit = constant(pool, argument(2)) * durations[made.Class+"."+made.Name]
		}
		return limit, true
	default:
		return 0, readsClock().MatchString(call)
	}
}

// constant returns the long that an instruction loads, up to one that no unit can overflow, or 0.
func constant(pool classfile.Pool, in classfile.Instruction) time.Duration {
	const most = 100_000
	if in.Op == classfile.Lconst1 {
		return 1
	}
	if n, _ := pool.Value(in.Index()).(int64); in.Op == classfile.Ldc2W && n > 0 && n <= most {
		return time.Duration(n)
	}
	return 0
}
