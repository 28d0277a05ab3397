// Package scripttest runs the site's DOM-free scripts in goja, so that their tests need no browser.
package scripttest

import (
	"encoding/json"
	"testing"

	"github.com/dop251/goja"

	"speedsheet/internal/scripts"
)

// Script is a running script.
type Script struct {
	t  testing.TB
	vm *goja.Runtime
}

// Load runs a module of templates/assets, and leaves its exports under a global name.
func Load(t testing.TB, global, module string) *Script {
	t.Helper()
	s := &Script{t, goja.New()}
	s.Also(global, module)
	return s
}

// Also runs a further module beside the first.
func (s *Script) Also(global, module string) {
	s.t.Helper()
	source, err := scripts.Builtin(module, global)
	if err == nil {
		_, err = s.vm.RunString(source)
	}
	if err != nil {
		s.t.Fatal(err)
	}
}

// Do calls a function, given as source, with arguments that pass as JSON.
func (s *Script) Do(function string, args ...any) {
	s.t.Helper()
	Eval[any](s, function, args...)
}

// Eval is Do, and returns the function's result.
func Eval[T any](s *Script, function string, args ...any) (result T) {
	s.t.Helper()
	data, err := json.Marshal(append([]any{}, args...))
	if err == nil {
		err = s.vm.Set("argumentsJSON", string(data))
	}
	var value goja.Value
	if err == nil {
		value, err = s.vm.RunString("JSON.stringify((" + function + ")(...JSON.parse(argumentsJSON)) ?? null)")
	}
	if err == nil {
		err = json.Unmarshal([]byte(value.String()), &result)
	}
	if err != nil {
		s.t.Fatal(err)
	}
	return result
}

// AsJSON returns a value as a script would see it.
func AsJSON[T any](t testing.TB, value any) (decoded T) {
	t.Helper()
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, &decoded)
	}
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}
