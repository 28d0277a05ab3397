package cli

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progressDelay keeps quick work from flashing a bar.
const progressDelay = 300 * time.Millisecond

// progress returns a reporter that draws a bar while long work runs on a
// terminal, and a function that clears it. Any goroutine may report.
func (a *app) progress(label string) (report func(done, total int), finish func()) {
	if !isTerminal(a.stderr) {
		return func(int, int) {}, func() {}
	}
	var (
		mu    sync.Mutex
		bar   *progressbar.ProgressBar
		start = a.now()
	)
	report = func(done, total int) {
		mu.Lock()
		defer mu.Unlock()
		if bar == nil {
			if a.now().Sub(start) < progressDelay {
				return
			}
			bar = progressbar.NewOptions(total,
				progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetDescription(label),
				progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(),
				progressbar.OptionThrottle(100*time.Millisecond))
		}
		if total != bar.GetMax() {
			bar.ChangeMax(total)
		}
		_ = bar.Set(done) // a bar that cannot be drawn must not fail the work
	}
	finish = func() {
		mu.Lock()
		defer mu.Unlock()
		if bar != nil {
			_ = bar.Finish()
		}
	}
	return report, finish
}

func isTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
