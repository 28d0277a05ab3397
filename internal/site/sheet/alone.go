package sheet

import "speedsheet/internal/audit"

// Alone returns a run as a configuration of its own, without rows, so that it
// can stand beside pooled ones. A withdrawn run has no figures.
func Alone(e *audit.Entry) *Config {
	entries := []*audit.Entry{e}
	return &Config{Config: e.Config, Entries: entries, Figures: Pool(entries)}
}
