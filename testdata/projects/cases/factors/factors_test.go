package factors

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestReport fails on purpose: its message is what it finds around it.
func TestReport(t *testing.T) {
	me, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	home, _ := os.ReadDir(os.Getenv("HOME"))
	interfaces, _ := net.Interfaces()
	var up []string
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 {
			up = append(up, i.Name)
		}
	}
	made, _ := os.ReadFile("made")
	remotes, _ := exec.Command("git", "remote").Output()
	t.Error(fmt.Sprintf("user=%s home=%d cores=%d umask=%03o zone=%s lang=%s ci=%s up=%s MixedCase=%s stray=%s passed=%d made=%s remotes=%d;",
		me.Username, len(home), runtime.NumCPU(), syscall.Umask(0), time.Local, os.Getenv("LANG"), os.Getenv("CI"), strings.Join(up, ","),
		os.Getenv("MixedCase"), os.Getenv("STRAY"), len(os.Getenv("PASSED")), strings.Join(strings.Fields(string(made)), ","), len(remotes)))
}

func TestZone(t *testing.T) {
	if _, offset := time.Now().Zone(); offset > 12*3600 {
		t.Fatal("it is tomorrow")
	}
}
