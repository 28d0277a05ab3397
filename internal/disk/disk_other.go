//go:build !unix

package disk

func readSmall(string, []byte) (length int, ok bool) { return 0, false }
