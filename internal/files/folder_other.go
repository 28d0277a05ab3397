//go:build !unix

package files

func readSmall(string, []byte) (length int, ok bool) { return 0, false }
