package junit

import (
	"reflect"
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add([]byte(`<?xml version="1.0" encoding="ISO-8859-1"?><testsuites><testsuite name="s" timestamp="2026-01-01T00:00:00">
		<testcase classname="c" name="a" time="1"><flakyFailure message="m"/></testcase><testcase name="b"><skipped/></testcase>
		<testcase name="c"><failure><![CDATA[x]]></failure></testcase></testsuite></testsuites>`))
	f.Fuzz(func(t *testing.T, data []byte) {
		cases, err := Parse(data)
		if again, _ := Parse(data); err == nil && !reflect.DeepEqual(cases, again) {
			t.Errorf("%+v, and then %+v", cases, again)
		}
	})
}
