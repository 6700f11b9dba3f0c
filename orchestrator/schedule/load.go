package schedule

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// A Cost is what one attempt took.
type Cost struct {
	Wall, CPU time.Duration
	Early     time.Duration // the CPU time that it and its agent used within a period of its start; 0 if that is not known apart
	Queued    time.Duration // its wait for a core, when no quota held it back
	Memory    int64
	// RestFrom and RestTo bound its longest time without work, such as the wait for a result that never comes.
	RestFrom, RestTo time.Duration
}

const (
	// window is how many attempts a load is judged by.
	window = 20
	// overhead is the CPU time that the agent spends on an attempt, and serving what repro and the driver add outside its slot.
	overhead, serving = time.Millisecond, 2 * time.Millisecond
	// slice is about how long the kernel lets a thread run while another waits.
	slice = 5 * time.Millisecond
	// period is that of a CPU quota.
	period = 100 * time.Millisecond
)

// A load is what an arm's attempts ask of the machine.
type load struct {
	cpus   float64 // the quota, or 0
	recent []Cost
	// These are those of the recent attempts, in order. A large batch asks for them thousands of times a second.
	walls, cpuTimes, earlyTimes, queued []time.Duration
	// An attempt that outlives restFrom does no work until restTo, as far as the recent ones show.
	restFrom, restTo time.Duration
}

func (l *load) add(c Cost) {
	l.recent = append(l.recent, c)
	l.recent = l.recent[max(0, len(l.recent)-window):]
	l.walls, l.cpuTimes, l.earlyTimes, l.queued = l.walls[:0], l.cpuTimes[:0], l.earlyTimes[:0], l.queued[:0]
	for _, c := range l.recent {
		l.walls, l.cpuTimes, l.queued = append(l.walls, c.Wall), append(l.cpuTimes, c.CPU), append(l.queued, c.Queued)
		l.earlyTimes = append(l.earlyTimes, min(cmp.Or(c.Early, math.MaxInt64), c.CPU+overhead))
	}
	slices.Sort(l.walls)
	slices.Sort(l.cpuTimes)
	slices.Sort(l.earlyTimes)
	slices.Sort(l.queued)
	l.findRest()
}

func (l *load) findRest() {
	if l.restFrom, l.restTo = 0, 0; l.cpu() < 4*slice { // such attempts share a core anyway
		return
	}
	var busy []time.Duration
	for _, c := range l.recent {
		if c.RestTo-c.RestFrom < c.Wall/3 {
			busy = append(busy, c.Wall)
		} else {
			busy, l.restTo = append(busy, c.RestFrom), min(c.RestTo, cmp.Or(l.restTo, c.RestTo))
		}
	}
	slices.Sort(busy)
	l.restFrom = busy[len(busy)*4/5]
}

// relay is how many attempts can run at once if each starts as the last comes to rest.
func (l *load) relay() float64 {
	if l.restTo <= l.restFrom {
		return 1
	}
	return math.Ceil(float64(l.restTo) / float64(l.restFrom))
}

func (l *load) known() bool { return len(l.recent) > 0 }

func (l *load) cpu() time.Duration {
	return l.cpuTimes[len(l.recent)/2]
}

// wall is a short attempt's. Crowding lengthens attempts, which must not read as room for more.
func (l *load) wall() time.Duration {
	return max(time.Microsecond, l.walls[len(l.recent)/4])
}

// need is the most CPU time that the next attempt is likely to use, or 0 if unknown.
func (l *load) need() time.Duration {
	if !l.known() {
		return 0
	}
	return l.cpuTimes[len(l.recent)*9/10] + overhead
}

// early is like need, for the length of a period from the attempt's start.
func (l *load) early() time.Duration {
	if !l.known() {
		return 0
	}
	return l.earlyTimes[len(l.recent)*9/10]
}

// reach is the share of attempts that start close enough to the quota's limit to meet it.
func (l *load) reach() float64 {
	switch quota := l.cpus * period.Seconds(); {
	case quota == 0:
		return 0
	case l.need().Seconds() < quota:
		return l.early().Seconds() / quota
	}
	return 1
}

// cycle is how long a slot takes for one attempt, with its wait for a place in the quota's period.
func (l *load) cycle() time.Duration {
	cycle := l.wall() + overhead
	if l.cpus > 0 && l.cpus < 1 {
		// An attempt that meets the limit waits half a period for its own, and the later it starts the more of that it uses up.
		cycle = max(cycle, time.Duration(float64(l.cpu()+overhead)/l.cpus)) + time.Duration(l.reach()*(1.5-l.reach())*float64(period))
	}
	return cycle
}

// demand is the number of cores that a slot keeps busy on average.
func (l *load) demand() float64 {
	burn := l.reach() * min(l.cpus, 1) * period.Seconds() * (1 - l.reach()/2)
	return min(((l.cpu()+overhead+serving).Seconds()+burn)/l.cycle().Seconds(), l.threads())
}

// threads is the number of cores that an attempt uses at once, as far as its times show.
func (l *load) threads() float64 {
	return max(1, math.Floor(l.cpu().Seconds()/l.wall().Seconds()+0.5))
}

// reserve is the cores to set aside for one attempt. A test that computes for
// less than a slice barely delays its neighbours, so its average will do. One
// that computes in long bursts gets up to four times that, to keep bursts apart.
func (l *load) reserve() float64 {
	burst := min(4, max(1, l.cpu().Seconds()/slice.Seconds()))
	return min(burst*l.demand(), l.threads())
}

// waits reports whether attempts are idle for so much of their time that starting slots will not disturb them.
func (l *load) waits() bool { return l.known() && l.cpu() < l.wall()/20 }

// crowded reports whether most attempts wait long for a core, through repro's load or anyone's.
func (l *load) crowded() bool {
	return l.queued[len(l.recent)/2] > max(2*slice, l.wall()/10)
}

func (l *load) memory() (most int64) {
	for _, c := range l.recent {
		most = max(most, c.Memory)
	}
	return most
}

// quietLoad is the average load at which a thread that wakes all but always
// finds a free core: three standard deviations below their number.
func quietLoad(cores int) float64 {
	root := (math.Sqrt(9+4*float64(cores)) - 3) / 2
	return root * root
}

// Estimate projects how long count attempts like the sample take under a
// quota (0 for none), in up to jobs slots on a machine with so many cores.
func Estimate(sample Cost, cpus float64, count, jobs, cores int) time.Duration {
	l := load{cpus: cpus}
	l.add(sample)
	slots := max(1, min(float64(jobs), float64(count), math.Floor(float64(cores)/l.reserve())))
	return time.Duration(math.Ceil(float64(count)/slots) * float64(l.cycle()))
}
