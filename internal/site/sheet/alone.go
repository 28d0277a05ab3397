package sheet

import (
	"speedsheet/internal/audit"
	"speedsheet/internal/pool"
)

// Alone returns a run as a configuration of its own, without rows, so that it
// can stand beside pooled ones. A withdrawn run has no figures.
func Alone(e *audit.Entry) *Config {
	return &Config{Config: pool.Configs([]*audit.Entry{e})[0]}
}
