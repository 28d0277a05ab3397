package audit

import (
	"speedsheet/internal/problem"
	"speedsheet/internal/setup"
)

// Entry is one run file and the gate's verdict on it.
type Entry struct {
	setup.Run // Run.Run is nil when the file could not be parsed

	Path     string // runs/<signer>/<name>.toml
	Bytes    []byte // exactly what was verified
	Bundle   []byte
	Problems []problem.Problem
}
