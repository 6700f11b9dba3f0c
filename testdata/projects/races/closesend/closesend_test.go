package closesend

import "testing"

func TestRace(t *testing.T) {
	reporter := New()
	result := make(chan bool, 1)
	go func() { result <- reporter.Report(7) }()
	reporter.Close()
	accepted := <-result
	if _, buffered := <-reporter.Samples; buffered != accepted {
		t.Fatalf("accepted is %v but buffered is %v", accepted, buffered)
	}
}
