package files

import (
	"fmt"
	"io/fs"

	"speedsheet/internal/problem"
)

// ReadRegular reads a file of a site folder, of at most limit bytes. It follows
// no link, which could publish a file from outside, and waits on no pipe.
func ReadRegular(files fs.FS, name string, limit int) ([]byte, error) {
	var refusal problem.Problem
	switch info, err := fs.Lstat(files, name); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		refusal = problem.Errorf("file.special", "", "it is a link or a special file").Hintf("put the file itself here")
	case info.Size() > int64(limit):
		refusal = TooLarge(info.Size(), limit)
	default:
		return fs.ReadFile(files, name)
	}
	return nil, problem.AsError(name, []problem.Problem{refusal})
}

// TooLarge refuses a file for its size.
func TooLarge(size int64, limit int) problem.Problem {
	limitText := fmt.Sprint(limit>>10, " KiB")
	if limit >= 1<<20 {
		limitText = fmt.Sprint(limit>>20, " MiB")
	}
	return problem.Errorf("limit.size", "", "the file has %d bytes, and the limit is %s", size, limitText).Hintf("make it smaller, or split it")
}
