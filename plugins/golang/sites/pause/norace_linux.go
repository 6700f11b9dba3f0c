//go:build !race

package pause

func hide()   {}
func reveal() {}
