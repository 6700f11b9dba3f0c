package report

import (
	_ "embed"
	"html/template"
)

//go:embed page.html
var pageSource string

var page = template.Must(template.New("page").Parse(pageSource))
