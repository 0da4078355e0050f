// Command omni-publish publishes Markdown articles to an author's other outlets,
// and announces them on their social accounts, once.
package main

import (
	"os"

	"github.com/org/omni-publish/pkg/cli"
)

func main() { os.Exit(cli.Run(os.Args[1:])) }
