// Package docs holds the manual, for the program to serve.
package docs

import "embed"

// Pages are the guides and the reference.
//
//go:embed *.md guides/*.md
var Pages embed.FS
