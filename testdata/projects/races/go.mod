module races

go 1.27
