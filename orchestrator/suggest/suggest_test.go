package suggest

import "testing"

func TestNearest(t *testing.T) {
	known := []string{"TestSend", "TestSendClosed", "TestReceive"}
	for wrong, want := range map[string]string{
		"TestSned": "TestSend", "testsend": "TestSend", "Receive": "TestReceive", "TestSendClsoed": "TestSendClosed", "BenchmarkParse": "",
	} {
		if got := Nearest(wrong, known); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", wrong, got, want)
		}
	}
}
