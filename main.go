// Command omni-publish publishes Markdown articles to an author's other outlets,
// and announces them on their social accounts, once.
package main

import (
	"os"
	"runtime/debug"

	"github.com/org/omni-publish/pkg/cli"
)

func main() {
	// With the default, listing a large account would let garbage double a large heap.
	debug.SetGCPercent(70)
	os.Exit(cli.Run(os.Args[1:]))
}
