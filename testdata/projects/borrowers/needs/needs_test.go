package needs

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestFixture(t *testing.T) {
	_, _ = os.ReadFile("cache/0/optional.bin")
	_, err := os.ReadFile("cache/7/golden.bin")
	must(t, err)
}

func TestListing(t *testing.T) {
	if found, _ := filepath.Glob("cache/*/golden.*"); len(found) == 0 {
		t.Fatal("no golden file")
	}
}

func TestFolder(t *testing.T) { must(t, os.WriteFile("scratch/out.txt", nil, 0o644)) }

func TestSibling(t *testing.T) {
	_, err := os.Stat("../../sibling/schema.json")
	must(t, err)
}

func TestVariableAndHome(t *testing.T) {
	home, _ := os.UserHomeDir()
	want, err := os.ReadFile(filepath.Join(home, ".config/app/region"))
	must(t, err)
	if got := os.Getenv("APP_REGION"); got != string(want) {
		t.Fatalf("the region is %q, want %q", got, want)
	}
}

func TestDislikesAVariable(t *testing.T) {
	if mode := os.Getenv("APP_REGION"); mode != "" {
		t.Fatalf("the region is %s", mode)
	}
}

func TestSkipsWithoutAVariable(t *testing.T) {
	if os.Getenv("APP_REGION") == "" {
		t.Skip("no region")
	}
}

func TestProgram(t *testing.T) { must(t, exec.Command("frobnicate").Run()) }

func TestService(t *testing.T) {
	port, err := os.ReadFile("port")
	must(t, err)
	c, err := net.Dial("tcp", "localhost:"+string(port))
	must(t, err)
	c.Close()
}

func TestPlatform(t *testing.T) {
	if os.Getppid() == 1 {
		t.Fatal("this is a container")
	}
}

func TestManyFiles(t *testing.T) {
	for _, letter := range "abcdefghijklmnopqrst" {
		_, err := os.ReadFile("cache/many/" + string(letter))
		must(t, err)
	}
}

func TestLinkedProgram(t *testing.T) { must(t, exec.Command("linked").Run()) }

func TestNamedAfterAValue(t *testing.T) {
	t.Run("in "+os.Getenv("APP_REGION"), func(*testing.T) {})
	if os.Getenv("APP_REGION") == "" {
		t.Fatal("no region")
	}
}

func TestFailsInTwoWays(t *testing.T) {
	TestFixture(t)
	t.Fatal("a real bug")
}
