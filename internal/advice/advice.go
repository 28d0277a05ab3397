// Package advice runs the site's own advice, templates/assets/advice, for the commands and the build.
//
// Advice is the last stage. It is written once, as script, so a terminal and a page can't
// disagree. Here it runs in goja, and its estimates are answered by Go's twin, which is quicker.
package advice

import (
	"encoding/json"
	"fmt"
	"sync"

	"github.com/dop251/goja"

	"speedsheet/internal/estimate"
	"speedsheet/internal/problem"
	"speedsheet/internal/scripts"
)

var program = sync.OnceValues(func() (*goja.Program, error) {
	source, err := scripts.Builtin("advice/host.js", "Advice")
	if err != nil {
		return nil, err
	}
	return goja.Compile("advice", source, true)
})

// Advisor answers the calls that templates/assets/advice/host.js lists. It is safe for concurrent use.
type Advisor struct {
	mu   sync.Mutex
	call func(name, args string) (*goja.Promise, error)
}

// New starts an advisor over an estimator.
func New(p *estimate.Estimator) (*Advisor, error) {
	compiled, err := program()
	if err != nil {
		return nil, err
	}
	vm := goja.New()
	if _, err := vm.RunProgram(compiled); err != nil {
		return nil, err
	}
	connect, _ := goja.AssertFunction(vm.Get("Advice").ToObject(vm).Get("connect"))
	call, err := connect(nil, vm.ToValue(map[string]any{
		"tables": func() (string, error) { return encode(p.Script()) },
		"files":  func(model, runtime string) (string, error) { return encode(p.Files(p.Catalog().Model(model), runtime)) },
		"ask":    func(method, question string) (string, error) { return ask(p, method, question) },
	}))
	if err != nil {
		return nil, err
	}
	a := &Advisor{}
	return a, vm.ExportTo(call, &a.call)
}

// Call runs one piece of advice. Its arguments and its result pass as JSON.
func Call[T any](a *Advisor, name string, args ...any) (result T, err error) {
	text, err := encode(args)
	if err != nil {
		return result, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	// Nothing here waits for the outside, so the promise is settled by the time that it is returned.
	promise, err := a.call(name, text)
	if err == nil && promise.State() != goja.PromiseStateFulfilled {
		err = fmt.Errorf("%v", promise.Result())
	}
	if err != nil {
		return result, fmt.Errorf("advice %s: %w", name, err)
	}
	return result, json.Unmarshal([]byte(promise.Result().String()), &result)
}

func encode(value any) (string, error) {
	data, err := json.Marshal(value)
	return string(data), err
}

// ask answers a script's question as the script's own estimator would: by "read", "figures" or "predict".
func ask(p *estimate.Estimator, method, question string) (string, error) {
	c, problems, err := estimate.ReadQuestion(p.Catalog(), []byte(question))
	if err != nil {
		return "", err
	}
	var prediction *estimate.Prediction
	switch {
	case problems != nil:
		return encode(map[string][]problem.Problem{"problems": problems})
	case method == "figures":
		prediction, problems = p.Figures(c)
	case method == "predict":
		prediction, problems = p.Predict(c)
	}
	if prediction != nil {
		c = prediction.Case
	}
	// The script has the catalog, so it needs only the facts of a mixed set of cards, or of a file that is named by its width.
	outside := map[string]any{"quantization": c.Quantization}
	if c.Device.Members != nil {
		outside["device"] = c.Device
	}
	return encode(map[string]any{"prediction": prediction, "problems": problems, "open": c.Whole(), "outside": outside})
}
