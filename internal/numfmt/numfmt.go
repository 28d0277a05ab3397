// Package numfmt rounds and words numbers. templates/assets/lib/numfmt.js mirrors
// it, and both pass testdata/vectors.json, so that a page and a command show
// the same digits on every CPU.
package numfmt

import (
	"math"
	"strconv"
	"strings"
)

// Round keeps that many significant digits of value. Halves round away from
// zero, judged on the first twelve digits so that noise in the last bits never
// decides.
func Round(value float64, digits int) float64 {
	if value == 0 || math.IsNaN(value) || math.IsInf(value, 0) {
		return value
	}
	digits = min(digits, 12)
	kept, exponent := leadingDigits(math.Abs(value), digits)
	power := exponent - digits + 1
	if -exactPowers <= power && power <= exactPowers {
		return math.Copysign(shift(float64(kept), power), value)
	}
	var buffer [32]byte
	text := strconv.AppendInt(buffer[:0], kept, 10)
	text = strconv.AppendInt(append(text, 'e'), int64(power), 10)
	rounded, _ := strconv.ParseFloat(string(text), 64)
	return math.Copysign(rounded, value)
}

// exactPowers is the highest power of ten that a float64 holds exactly.
const exactPowers = 22

// shift multiplies by a power of ten, with one rounding.
func shift(value float64, power int) float64 {
	if power < 0 {
		return value / math.Pow10(-power)
	}
	return float64(value * math.Pow10(power))
}

// leadingDigits returns a positive value's first digits, rounded, and the power
// of ten of the first.
func leadingDigits(value float64, digits int) (kept int64, exponent int) {
	if digits > 6 || value < 1e-9 || value > 1e15 {
		return leadingDecimals(value, digits)
	}
	_, binary := math.Frexp(value)
	if exponent = int(math.Floor(float64(binary-1) * math.Log10E * math.Ln2)); value >= math.Pow10(exponent+1) {
		exponent++
	}
	// Arithmetic is several times quicker than decimal text, and agrees except next to a half.
	whole, rest := math.Modf(shift(value, digits-1-exponent))
	if math.Abs(rest-0.5) < 1e-5 {
		return leadingDecimals(value, digits)
	}
	return int64(whole + math.Round(rest)), exponent
}

func leadingDecimals(value float64, digits int) (kept int64, exponent int) {
	var buffer [32]byte
	text := strconv.AppendFloat(buffer[:0], value, 'e', 11, 64) // d.ddddddddddde±xx
	kept = int64(text[0] - '0')
	for _, digit := range text[2 : digits+1] {
		kept = kept*10 + int64(digit-'0')
	}
	if digits < 12 && text[digits+1] >= '5' {
		kept++
	}
	exponent, _ = strconv.Atoi(string(text[14:]))
	return kept, exponent
}

// Text shows three significant digits: 4,510 or 83.4 or 8.00.
func Text(value float64) string {
	if value < 1 || value >= 1e12 || math.IsNaN(value) {
		return anyText(value)
	}
	// The usual sizes need no second pass through decimal text.
	kept, exponent := leadingDigits(value, 3)
	if kept == 1000 {
		kept, exponent = 100, exponent+1
	}
	text := []byte{byte('0' + kept/100), byte('0' + kept/10%10), byte('0' + kept%10)}
	if exponent < 2 {
		return string(text[:exponent+1]) + "." + string(text[exponent+1:])
	}
	return group(string(text) + "000000000000"[:exponent-2])
}

func anyText(value float64) string {
	value = Round(value, 3)
	decimals := 0
	for size := math.Abs(value); size != 0 && size < 99.95 && decimals < 12; size *= 10 {
		decimals++
	}
	return group(strconv.FormatFloat(value, 'f', decimals, 64))
}

// Count shows a whole number in full: 32,768.
func Count(value float64) string {
	if value >= 0 && value < 1e15 {
		return group(strconv.FormatInt(int64(value+0.5), 10))
	}
	return group(strconv.FormatFloat(math.Floor(value+0.5), 'f', 0, 64))
}

// Plural words a number of things whose plural ends in s: "1 run", "1,077 runs".
func Plural(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return Count(float64(n)) + " " + thing
}

// Exact shows every digit, with no separators, as a run file would.
func Exact(value float64) string {
	if value > 0 && value < 1e15 && value == math.Trunc(value) {
		return strconv.FormatInt(int64(value), 10)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// Duration shows milliseconds in the unit that reads best: 178 ms, 1.20 s, 2.50 min.
func Duration(ms float64) string {
	switch rounded := Round(ms, 3); {
	case rounded < 1000:
		return Text(ms) + " ms"
	case rounded < 120_000:
		return Text(ms/1000) + " s"
	}
	return Text(ms/60_000) + " min"
}

func group(number string) string {
	end := strings.IndexByte(number, '.')
	if end < 0 {
		end = len(number)
	}
	for at := end - 3; at > 0 && number[at-1] != '-'; at -= 3 {
		number = number[:at] + "," + number[at:]
	}
	return number
}
