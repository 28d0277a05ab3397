// Command build is "speedsheet build", for use from a clone: go run ./cmd/build.
package main

import (
	"os"

	"speedsheet/internal/cli"
)

func main() {
	os.Exit(cli.Main(append([]string{"build"}, os.Args[1:]...)))
}
