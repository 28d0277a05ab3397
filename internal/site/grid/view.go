package grid

import "speedsheet/internal/estimate"

// Work is a kind of work.
type Work struct {
	ID     string  `json:"id"`
	Label  string  `json:"label"`
	About  string  `json:"about"`
	Prompt float64 `json:"prompt_tokens"`
	Output float64 `json:"output_tokens"`
	Depth  float64 `json:"context_depth"`
	Users  int     `json:"concurrency"`
}

// Works are the kinds of work, the default first.
var Works = []Work{
	{"chat", "Chat", "one user, 512 tokens in and 128 out", estimate.UsualPrompt, estimate.UsualOutput, 0, 1},
	{"agent", "Coding agent, 32k", "one turn of 2,048 tokens in and 512 out, on 32,768 cached", 2048, 512, 32768, 1},
	{"document", "Long document", "one user, 16,384 tokens in and 512 out", 16384, 512, 0, 1},
	{"team", "16 users", "16 users at once, each with 1,024 tokens in and 256 out", 1024, 256, 0, 16},
}

// Widths are the bits per weight, the default first.
var Widths = []int{4, 8, 16}

// View is the grid's cells for one kind of work and one width, by row and column.
type View struct {
	Work  Work
	Bits  int
	Cells [][]Cell
}

// Views answers every view, the default first.
func (g *Grid) Views(p *estimate.Estimator) (views []View) {
	for _, work := range Works {
		for _, bits := range Widths {
			view := View{work, bits, make([][]Cell, len(g.Models))}
			for row, model := range g.Models {
				for _, machine := range g.Machines() {
					view.Cells[row] = append(view.Cells[row], Ask(p, model, machine, work, bits))
				}
			}
			views = append(views, view)
		}
	}
	return views
}

// Faces gives the browser what the cells show.
func (v View) Faces() [][]map[string]any {
	faces := make([][]map[string]any, len(v.Cells))
	for row, cells := range v.Cells {
		for _, c := range cells {
			faces[row] = append(faces[row], c.Face())
		}
	}
	return faces
}

// Metric is one figure of a prediction. A cell is a shade darker for each step that it reaches.
type Metric struct {
	ID     string    `json:"id"`
	Label  string    `json:"label"`
	About  string    `json:"about"`
	Field  string    `json:"field"`
	Steps  []float64 `json:"steps"`  // falling, for a wait
	Shades []string  `json:"shades"` // one more than the steps
}

// Metrics are what a cell can show, the default first.
var Metrics = []Metric{
	{"decode", "Decode", "Tokens written a second, for each user", "decode_tps", []float64{10, 30, 60, 120}, []string{"under 10", "10 readable", "30 chat", "60", "120 agents"}},
	{"prefill", "Prefill", "Prompt tokens read a second", "prefill_tps", []float64{100, 500, 2000, 5000}, []string{"under 100", "100", "500", "2,000", "5,000"}},
	{"wait", "First token", "The wait for the first token", "ttft_ms", []float64{30_000, 10_000, 2000, 500}, []string{"over 30 s", "30 s", "10 s", "2 s", "0.5 s"}},
}
