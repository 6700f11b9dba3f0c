package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestWhatTheSystemRestsOnIsShown(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		"etc/ld.so.conf":          "include /etc/ld.so.conf.d/*.conf\n/usr/lib\n/\n/tmp\n" + root + "\n" + root + "/home\n" + root + "/home/build\n",
		"home/build/f":            "",
		"etc/ld.so.conf.d/a.conf": "# " + root + "/etc\r\n " + root + "/db/lib/ # a client\r\n" + root + "/removed\r\n",
		"path/gcc":                "#!/bin/sh\necho 'install: " + root + "/my gcc/bin/../lib/gcc/some-target/16.2.0/'",
		"path/cc":                 "#!/bin/sh\necho 'programs: =/usr/bin'; echo 'libraries: =" + root + "/llvm/lib/clang/22:/usr/lib/gcc/other/12/'",
		"db/lib/f":                "", "llvm/bin/f": "", "my gcc/bin/f": "", "my gcc/some-target/f": "", "my gcc/private/f": "",
	} {
		file := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o755)); err != nil {
			t.Fatal(err)
		}
	}
	want := []string{root + "/db/lib", root + "/llvm/bin", root + "/my gcc/bin", root + "/my gcc/some-target"}
	if got := systemExtras(t.Context(), root+"/etc", root+"/none:"+root+"/path", []string{"", root + "/home"}); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
