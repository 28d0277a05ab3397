package run

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/tomlfile"
)

// Role says how a field bears on speed. A result's own fields have none, since
// its Workload says what is alike.
type Role int

// The roles.
const (
	Note      Role = iota // is shown, and changes no comparison
	Condition             // can change the speed; runs that differ in it are pooled, and pages say so
	Identity              // sets a configuration apart; runs that differ in it are never pooled
)

// Field describes one key of a run. Its JSON is what the browser gets.
type Field struct {
	Key   string `json:"-"`
	Name  string `json:"key"` // in the browser; by default the key's last part
	Label string `json:"label"`
	Unit  string `json:"unit,omitempty"`
	Term  string `json:"term,omitempty"` // its anchor in the glossary
	Role  Role   `json:"-"`
	// Item is the part of the disclosure that shows it, as Brief or else as its Label.
	Item, Brief string `json:"-"`
	// Follows names the fields whose change brings this one's with it.
	Follows []string `json:"follows,omitempty"`
	// PartOf names the field that stands for it in a comparison.
	PartOf string `json:"-"`
	// Variant words an identity in a configuration's label, with %s for its value.
	// The fields that the catalog resolves have none.
	Variant string `json:"-"`
	Usual   string `json:"-"` // the value that makes no variant
	Column  string `json:"-"` // in CSV files
	// Explains marks a note that is worth showing when a repeat disagrees.
	Explains bool `json:"-"`
	// InEvidence holds a measured run to what its raw output states. Setting it
	// on a released field could refuse stored runs.
	InEvidence bool `json:"-"`

	OfResult bool `json:"-"`
	IsNumber bool `json:"-"`
	IsCount  bool `json:"-"` // of tokens, users or the like

	index  []int // within a Run, or a Result
	isZero bool  // 0 is a stated value
}

// inCurrency stands for the run's own currency as a unit.
const inCurrency = "currency"

// bindFields finds each row's place in the structs, and fills in its defaults.
func bindFields(rows []Field) []*Field {
	fields := make([]*Field, len(rows))
	for i := range rows {
		f := &rows[i]
		key, table := f.Key, reflect.TypeFor[Run]()
		if key, f.OfResult = strings.CutPrefix(key, "result."); f.OfResult {
			table = reflect.TypeFor[Result]()
		}
		f.index, f.isZero = tomlfile.Locate(table, key)
		kind := table.FieldByIndex(f.index).Type
		if kind.Kind() == reflect.Pointer {
			kind = kind.Elem()
		}
		f.IsNumber = kind.Kind() == reflect.Int || kind.Kind() == reflect.Float64
		f.IsCount = kind.Kind() == reflect.Int || strings.HasSuffix(key, "_tokens")
		f.Name, f.Brief = cmp.Or(f.Name, key[strings.LastIndexByte(key, '.')+1:]), cmp.Or(f.Brief, f.InSentence())
		fields[i] = f
	}
	return fields
}

// FieldsWhere returns the rows that pass a test, in the table's order.
func FieldsWhere(test func(*Field) bool) []*Field {
	return slices.DeleteFunc(slices.Clone(Fields), func(f *Field) bool { return !test(f) })
}

// FieldOf returns the row of a dotted key, or nil. A setting has its table's row.
func FieldOf(key string) *Field {
	for _, f := range Fields {
		if rest, ok := strings.CutPrefix(key, f.Key); ok && (rest == "" || rest[0] == '.') {
			return f
		}
	}
	return nil
}

// InSentence returns the label without its capital, unless it starts with an abbreviation.
func (f *Field) InSentence() string {
	if unicode.IsUpper(rune(f.Label[1])) {
		return f.Label
	}
	return strings.ToLower(f.Label[:1]) + f.Label[1:]
}

// Text returns what a run states in a field that is not a result's, or "".
func (f *Field) Text(r *Run) string { return f.textIn(reflect.ValueOf(r)) }

// ResultText returns what a result states in a field of its own, or "".
func (f *Field) ResultText(r *Result) string { return f.textIn(reflect.ValueOf(r)) }

func (f *Field) textIn(table reflect.Value) string {
	value := table.Elem().FieldByIndex(f.index)
	if value.IsZero() && !f.isZero {
		return ""
	}
	switch value = reflect.Indirect(value); value.Kind() {
	case reflect.Bool:
		if value.Bool() {
			return "yes"
		}
		return "no"
	case reflect.Int:
		return strconv.FormatInt(value.Int(), 10)
	case reflect.Float64:
		return numfmt.Exact(value.Float())
	case reflect.Slice:
		return strings.Join(value.Interface().([]string), ", ")
	case reflect.Map:
		return settingsText(value.Interface().(map[string]string))
	default:
		return value.String()
	}
}

// clearPlaceholder reads "unknown" and its like as not stated.
func (f *Field) clearPlaceholder(r *Run) {
	if value := reflect.ValueOf(r).Elem().FieldByIndex(f.index); value.Kind() == reflect.String && value.Len() > 0 && tomlfile.IsPlaceholder(value.String()) {
		value.SetString("")
	}
}

func settingsText(settings map[string]string) string {
	var pairs []string
	for name, value := range settings {
		pairs = append(pairs, name+"="+value)
	}
	slices.Sort(pairs)
	return strings.Join(pairs, ", ")
}
