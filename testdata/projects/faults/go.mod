module faults

go 1.27
