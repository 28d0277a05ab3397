// Command verify is "speedsheet verify", for use from a clone: go run ./cmd/verify.
package main

import (
	"os"

	"speedsheet/internal/cli"
)

func main() {
	os.Exit(cli.Main(append([]string{"verify"}, os.Args[1:]...)))
}
