// Command speedsheet measures, imports, signs, verifies and publishes LLM
// inference speeds.
package main

import (
	"os"

	"speedsheet/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
