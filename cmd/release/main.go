// Command release builds the archives for Linux, macOS and Windows, and their
// SHA256SUMS, from a clone: go run ./cmd/release -version 1.0.0
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"speedsheet/internal/files"
)

const allTargets = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"

// documents go into each archive beside the program.
var documents = []string{"README.md", "LICENSE", "third_party/echarts/LICENSE", "third_party/echarts/NOTICE", "third_party/echarts/LICENSE-d3"}

func main() {
	version := flag.String("version", "devel", "what --version prints, and the archives' names hold")
	out := flag.String("out", "dist", "the folder to write")
	targets := flag.String("targets", allTargets, "systems to build for")
	flag.Parse()
	log.SetFlags(0)
	if !regexp.MustCompile(`^[\w.+-]+$`).MatchString(*version) || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := release(*version, *out, strings.Split(*targets, ",")); err != nil {
		log.Fatal("release: ", err)
	}
}

func release(version, out string, targets []string) error {
	var members []member
	for _, name := range documents {
		data, err := os.ReadFile(name)
		if err != nil {
			return fmt.Errorf("%w; run this from the top of a clone", err)
		}
		members = append(members, member{name, data, 0o644})
	}
	var sums []byte
	for _, target := range targets {
		system, architecture, _ := strings.Cut(target, "/")
		program, err := compile(version, system, architecture)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		name, pack, extension := "speedsheet", tarGz, ".tar.gz"
		if system == "windows" {
			name, pack, extension = "speedsheet.exe", zipped, ".zip"
		}
		archive, err := pack(append(members, member{name, program, 0o755}))
		if err != nil {
			return err
		}
		file := "speedsheet_" + version + "_" + system + "_" + architecture + extension
		if err := files.Replace(filepath.Join(out, file), archive, 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), file)
		fmt.Println(filepath.Join(out, file))
	}
	return files.Replace(filepath.Join(out, "SHA256SUMS"), sums, 0o644)
}

func compile(version, system, architecture string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "speedsheet-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, "program")
	build := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w -X speedsheet/internal/cli.version="+version, "-o", program, "./cmd/speedsheet")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture)
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(program)
}
