package agent

import "testing"

func TestDiskFilled(t *testing.T) {
	const gb, complaint = 1 << 30, "OSError: [Errno 28] No space left on device"
	for name, c := range map[string]struct {
		least, last int64
		log         string
		want        bool
	}{
		"still full":         {0, 0, "", true},
		"a small disk":       {gb / 2, gb / 2, complaint, true},
		"filled and emptied": {3 * gb, 80 * gb, complaint, true},
		"a simulated fault":  {79 * gb, 80 * gb, complaint, false},
		"some other failure": {gb / 2, gb / 2, "want 2, got 3", false},
	} {
		if got := diskFilled(c.last, []reading{{free: c.least}}, []byte(c.log)); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}
