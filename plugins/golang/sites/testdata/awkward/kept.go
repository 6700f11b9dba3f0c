package awkward

func same() { hit() }
