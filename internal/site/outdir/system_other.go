//go:build !linux

package outdir

func holdOpen(path string) (folder, error) { return folderPath(path), nil }
