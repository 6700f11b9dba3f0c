module races

go 1.24
