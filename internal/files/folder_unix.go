//go:build unix

package files

import "syscall"

func readSmall(path string, buffer []byte) (length int, ok bool) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return 0, false
	}
	defer syscall.Close(fd)
	for length < len(buffer) {
		// Unlike read, pread fails on a pipe.
		n, err := syscall.Pread(fd, buffer[length:], int64(length))
		if err != nil || n == 0 {
			return length, err == nil
		}
		length += n
	}
	return 0, false
}
