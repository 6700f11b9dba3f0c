module example.com/borrowers

go 1.27
