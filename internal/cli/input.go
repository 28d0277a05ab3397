package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"speedsheet/internal/files"
)

// encodingFlag names the encoding of the files that a command is given.
type encodingFlag struct {
	name     string
	encoding encoding.Encoding // nil unless given
}

func (e *encodingFlag) register(command *cobra.Command) {
	command.Flags().Var(e, "encoding", "the `name` of the encoding of a file with no byte-order mark, such as windows-1251 (default: UTF-8)")
}

func (e *encodingFlag) String() string { return e.name }
func (e *encodingFlag) Type() string   { return "name" }

func (e *encodingFlag) Set(name string) (err error) {
	if e.encoding, err = htmlindex.Get(name); err != nil {
		return errors.New("no such encoding; try windows-1252, windows-1251, gbk, shift_jis or utf-16le")
	}
	e.name = name
	return nil
}

func inputName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// readInput reads a file, or standard input for "-", and makes UTF-8 of any other
// stated encoding. It stops one byte past the limit, which the reader then names.
func (a *app) readInput(path string, limit int, stated encodingFlag) ([]byte, error) {
	data, err := a.readUpTo(path, int64(limit)+1)
	if err == nil && stated.encoding != nil && len(data) <= limit {
		data, _, err = files.Decode(data, stated.encoding) // the reader reports any damage
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", inputName(path), files.Cause(err))
	}
	return data, nil
}

func (a *app) readUpTo(path string, limit int64) ([]byte, error) {
	file := a.stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	var data bytes.Buffer
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, errors.New("it is a folder; name the files in it")
	} else if err == nil && info.Mode().IsRegular() {
		data.Grow(int(min(info.Size(), limit)) + 2*bytes.MinRead)
	}
	_, err := data.ReadFrom(io.LimitReader(file, limit))
	return data.Bytes(), err
}

func (a *app) warnOfDamage(path, damage string) {
	if damage != "" {
		a.notef("%s: warning: %s; %s", inputName(path), damage, files.NameTheEncoding)
	}
}
