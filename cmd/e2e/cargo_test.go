package e2e

import "testing"

func TestCargoConforms(t *testing.T) {
	conform(t, specimen{
		driver: "cargo", folder: "cargo", image: "rust", ran: 6,
		passes: "tests::passes", misspelt: "tests::pases", skips: "tests::skips", fails: "tests::fails",
		hangs: "tests::hangs", victim: "tests::victim", throttled: "tests::throttled",
	})
}
