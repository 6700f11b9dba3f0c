package wire

import (
	"io/fs"
	"time"
)

// ToolsDir ends the PATH of an attempt that may borrow, so a program that is looked for there was found nowhere else.
const ToolsDir = "/repro/tools"

// A File is a file or folder that is put into a slot for one attempt, or that an attempt left there.
type File struct {
	Path     string
	Mode     fs.FileMode
	Modified time.Time
	Data     []byte
	// Link, if set, makes it a symbolic link to that path.
	Link string
	// Removed is set for one that must not be there.
	Removed bool
}

// An Ask is the agent's question, during an attempt that may borrow, about a path that the slot lacks.
// With List, it is about the entries of a folder.
type Ask struct {
	Path string
	List bool
}

// A Loan answers an Ask. The entries of a folder come without their data.
type Loan struct{ Files []File }

// A Shell is a command that a person talks to. Its streams travel as Keys and Screen frames.
type Shell struct {
	Command
	// Rows and Columns are those of its terminal, or 0 for plain pipes.
	Rows, Columns int
	Files         []File
}

// Text is a piece of a shell's input or output.
type Text struct {
	Data []byte
	EOF  bool
}
