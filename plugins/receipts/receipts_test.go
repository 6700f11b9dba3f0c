package receipts

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/plugins"
	_ "repro/testdata/seeded"
)

// transcript spells out steps such as "start:file/test" and "fail:test:kind". Any other word is a line of text.
func transcript(steps string) (log []byte) {
	for step := range strings.FieldsSeq(steps) {
		parts := append(strings.Split(step, ":"), "", "")
		names := strings.Split(parts[1], "/")
		e := Event{Event: parts[0], Test: names[len(names)-1], Within: names[:len(names)-1], Kind: parts[2]}
		switch e.Event {
		case "pass", "fail", "skip", "odd":
			e.Event, e.Status = "end", plugins.Status(e.Event)
		case "start", "done":
		default:
			log = append(log, step+"\n"...)
			continue
		}
		log = fmt.Appendf(log, "%s%s\n", Marker, plugins.Pack(e))
	}
	return log
}

// summary gives each case as parent>test=outcome, and a group with no outcome.
func summary(report plugins.Report) string {
	var words []string
	for _, c := range report.Cases {
		word := strings.TrimPrefix(c.Parent+">"+c.Test, ">")
		if !c.Group {
			word += "=" + strings.TrimSuffix(string(c.Status)+":"+c.Kind, ":")
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestRead(t *testing.T) {
	for name, c := range map[string]struct {
		steps, named, stopped, want string
		exit                        int
	}{
		"a pass needs its start":    {steps: "pass:a skip:b fail:c done", want: "b=skip c=fail:assertion"},
		"a retry":                   {steps: "start:a fail:a start:a pass:a done", want: "a=fail:assertion a=pass"},
		"an unknown status":         {steps: "start:a odd:a done", want: "a=fail:exit"},
		"an exit within a test":     {steps: "start:a", want: "a=fail:exit"},
		"an exit between tests":     {steps: "start:a pass:a", want: "a=pass unit=fail:exit"},
		"a bad exit after all":      {steps: "start:a pass:a done", exit: 1, want: "a=pass unit=fail:exit"},
		"a crash among several":     {steps: "start:a start:b", exit: 1, want: "unit=fail:exit"},
		"no start":                  {steps: "ImportError", exit: 1, want: "unit=fail:load"},
		"no start of a named test":  {steps: "fail:file:load done", named: "a", exit: 1, want: "a=fail:load"},
		"hangs":                     {steps: "start:a start:b", stopped: plugins.KindHang, want: "a=fail:hang b=fail:hang"},
		"no memory":                 {steps: "start:a", stopped: plugins.KindOOM, want: "a=fail:oom"},
		"groups":                    {steps: "start:f/g/a pass:f/g/a skip:f/b done", want: "f f>g g>a=pass f>b=skip"},
		"a test within itself":      {steps: "start:a/a pass:a/a done", want: "a=pass"},
		"another test's failure":    {steps: "fail:f/b start:f/a pass:f/a done", named: "a", exit: 1, want: "a=pass"},
		"another test's crash":      {steps: "start:b", named: "a", exit: 1, want: "unit=fail:exit"},
		"a test and its group":      {steps: "start:f/g/a pass:f/g/a done", named: "a g", want: "g g>a=pass"},
		"another spelling":          {steps: "start:f/a pass:f/a done", named: "A", want: "A A>a=pass"},
		"two spellings of one test": {steps: "start:a pass:a start:b", named: "a A", exit: 1, want: "A A>a=pass"},
	} {
		reader := Reader{Unit: "unit", Named: strings.Fields(c.named), Means: strings.EqualFold}
		report := reader.Read(plugins.Output{Log: transcript(c.steps), ExitCode: c.exit, Stopped: c.stopped})
		if got := summary(report); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestReadExplains(t *testing.T) {
	log := Marker + `{"event":"setting","name":"order","value":"shuffle"}` + "\r\n" +
		Marker + `{"event":"end","test":"a","status":"fail","message":"no","stack":"at a"}` + "\n" + string(transcript("earlier start:b dump"))
	report := Reader{
		Named: []string{"other"}, Function: strings.ToUpper,
		Blocked: func(dump, test string) (string, string) { return "wait", test + " in " + strings.TrimSpace(dump) },
	}.Read(plugins.Output{Log: []byte(log), Stopped: plugins.KindHang, All: true})
	var got []string
	for _, c := range report.Cases {
		got = append(got, fmt.Sprint(c.Target, c.Function, "/", c.Message))
	}
	if want := []string{"[a]AT A/no", "[b]wait/hung: b in dump"}; !slices.Equal(got, want) || report.Observed["order"] != "shuffle" {
		t.Errorf("got %q and %v, want %q", got, report.Observed, want)
	}
}

func TestNoiseChangesNothingAndNoCutIsGreen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var log []byte
		var want []string
		add := func(step string) {
			noise := rapid.SampledFrom([]string{"", "no newline", "line\n", Marker + "{broken\n", Marker, `{"event":"done"}` + "\n"}).Draw(t, "noise")
			log = append(append(log, noise...), transcript(step)...)
		}
		for i, status := range rapid.SliceOfN(rapid.SampledFrom([]string{"pass", "skip", "fail"}), 0, 6).Draw(t, "statuses") {
			add(fmt.Sprint("start:t", i))
			add(fmt.Sprint(status, ":t", i))
			want = append(want, strings.Replace(fmt.Sprint("t", i, "=", status), "fail", "fail:assertion", 1))
		}
		add("done")
		read := func(log []byte) string {
			return summary(Reader{Unit: "unit"}.Read(plugins.Output{Log: log}))
		}
		if got := read(log); got != strings.Join(want, " ") {
			t.Fatalf("got %q, want %q", got, want)
		}
		if got := read(log[:rapid.IntRange(0, len(log)-2).Draw(t, "cut")]); !strings.HasSuffix(got, "fail:exit") && !strings.HasSuffix(got, "fail:load") {
			t.Fatalf("output that was cut short gave %q", got)
		}
	})
}
