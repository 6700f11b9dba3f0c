package example

import (
	"fmt"
)

func Example_right() {
	fmt.Println("yes")
	// Output: yes
}

func Example_wrong() {
	fmt.Println("no")
	// Output: yes
}

func Example_notRun() { panic("an example with no output is only compiled") }
