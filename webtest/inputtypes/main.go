// Command inputtypes prints the script type of the table of inputs, for the type checker.
package main

import (
	"fmt"

	"speedsheet/internal/estimate"
)

func main() {
	fmt.Println("interface Inputs {")
	for _, in := range estimate.Inputs {
		switch in.Kind {
		case estimate.Text:
			fmt.Printf("  %s: string;\n", in.Name)
		case estimate.Optional:
			fmt.Printf("  %s?: number;\n", in.Name)
		default:
			fmt.Printf("  %s: number;\n", in.Name)
		}
	}
	fmt.Println("}")
}
