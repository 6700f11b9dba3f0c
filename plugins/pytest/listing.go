package pytest

import (
	"strings"

	"repro/plugins"
)

// rules are the settings by which pytest finds tests.
type rules struct {
	Files      []string `json:"python_files"`
	Classes    []string `json:"python_classes"`
	Functions  []string `json:"python_functions"`
	NotEntered []string `json:"norecursedirs"`
}

// A listRequest is the argument of repro_list.py. Its paths start at the repository's root.
type listRequest struct {
	Dir    string   `json:"dir"`
	Rules  rules    `json:"rules"`
	Parts  []string `json:"parts,omitempty"`
	Nested []string `json:"nested,omitempty"`
	Named  []string `json:"named,omitempty"` // files that pytest collects whatever their names
}

// A listing is what repro_list.py finds in the source.
type listing struct {
	Files    []listedFile
	Ignored  []string // patterns of the paths that a conftest.py may ignore
	Skipping []string // files and folders that may skip themselves on import
	Hooks    []string // files whose hooks may drop or rename tests
	Marking  bool     // a hook may add marks
}

type listedFile struct {
	Name    string
	Error   string // why it could not be parsed
	Grouped bool   // xdist may add "@group" to its tests' names
	Tests   []listedTest
}

type listedTest struct {
	ID    string // as after "file::"
	Line  int
	Home  string // the file that it is inherited from, if another
	Marks []string
	Fault string // a key of faults
	// Unsure marks one that only running the code could confirm, as under an `if`.
	Unsure bool
	// Wrapped marks one with a decorator that may give it other names.
	Wrapped bool
}

const shadowed = "shadowed"

// faults explains what keeps pytest from collecting a test.
var faults = map[string]plugins.Reason{
	"constructor": {
		Name: "__init__", Detail: "pytest does not collect a class that has an __init__ or a __new__",
		Mend: "Move the constructor's work to setup_method or a fixture.",
	},
	"name": {
		Name: "python_classes", Detail: "the class's name does not match python_classes, and it is no unittest.TestCase",
		Mend: "Rename the class, or add its pattern to python_classes. If it holds no tests, set __test__ = False.",
	},
	"file": {
		Name: "python_files", Detail: "the file's name does not match python_files",
		Mend: "Rename the file, or add its pattern to python_files.",
	},
	shadowed: {
		Name: shadowed, Detail: "a later function or class of the same name replaces the definition",
		Mend: "Give each a name of its own.",
	},
	"abstract": {
		Name: "abstract class", Detail: "the class inherits an abstract method that it does not define, so pytest passes over it",
		Mend: "Define the method.",
	},
	"inner": {
		Name: "class within a TestCase", Detail: "pytest does not look for classes within a unittest.TestCase",
		Mend: "Move the class to the top of its module.",
	},
	"nested": {
		Name: "nested function", Detail: "the definition is within another test, which never calls it",
		Mend: "Take away its extra indentation.",
	},
	"lost": {
		Name: "decorator", Detail: "a decorator returned None in place of the function",
		Mend: "Have the decorator return the function or its wrapper.",
	},
	"off": plugins.OnPurpose("__test__ = False", "__test__ = False, or the class's name, turns collection off"),
}

// holds reports whether a folder, file, class or test is, or has, a test.
func holds(part, test string) bool {
	rest, ok := strings.CutPrefix(test, part)
	return part == "." || ok && (rest == "" || rest[0] == '/' || rest[0] == '[' || strings.HasPrefix(rest, "::"))
}

// withoutParameters names the function of a node id.
func withoutParameters(id string) string {
	file := fileOf(id)
	if at := strings.IndexByte(id[len(file):], '['); at >= 0 {
		return id[:len(file)+at]
	}
	return id
}

func fileOf(id string) string {
	file, _, _ := strings.Cut(id, "::")
	return file
}
