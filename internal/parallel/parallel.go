// Package parallel is the one worker pool. It is plumbing, and imports no other
// package of the project.
package parallel

import (
	"cmp"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Limit calls work for 0 to count-1, in order, on so many workers. After a
// failure it starts no more. The error is that of the lowest index that failed,
// so it is the same on every machine.
func Limit(workers, count int, work func(index int) error) error {
	var next atomic.Int64
	var pool errgroup.Group
	failures := make([]error, count)
	// Long-lived workers keep their grown stacks, which a goroutine for each item would not.
	for range min(workers, count) {
		pool.Go(func() error {
			for index := int(next.Add(1)) - 1; index < count; index = int(next.Add(1)) - 1 {
				if failures[index] = work(index); failures[index] != nil {
					next.Store(int64(count))
					return failures[index]
				}
			}
			return nil
		})
	}
	if pool.Wait() == nil {
		return nil
	}
	return cmp.Or(failures...)
}

// Each calls work for every item, on every core.
func Each[T any](items []T, work func(T) error) error {
	return Limit(runtime.GOMAXPROCS(0), len(items), func(index int) error { return work(items[index]) })
}

// Times calls work that can't fail for 0 to count-1, on every core.
func Times(count int, work func(index int)) {
	_ = Limit(runtime.GOMAXPROCS(0), count, func(index int) error { work(index); return nil })
}
