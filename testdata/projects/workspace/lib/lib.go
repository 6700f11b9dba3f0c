package lib

func Double(n int) int { return 2 * n }
