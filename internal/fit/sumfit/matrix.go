package sumfit

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"
)

// matrix is the upper triangle of a symmetric, positive definite matrix, most
// of whose early rows are nearly empty.
type matrix struct {
	n     int
	cells []float64
}

func newMatrix(n int) *matrix { return &matrix{n, make([]float64, n*(n+1)/2)} }

// spares holds used matrices, since each fold would otherwise allocate megabytes.
var spares = sync.Pool{New: func() any { return new(matrix) }}

// clone returns a copy, to be released after use.
func (m *matrix) clone() *matrix {
	spare := spares.Get().(*matrix)
	spare.n, spare.cells = m.n, append(spare.cells[:0], m.cells...)
	return spare
}

func (m *matrix) release() { spares.Put(m) }

// row is indexed by column, from i on. What lies before that belongs to earlier rows.
func (m *matrix) row(i int) []float64 { return m.cells[i*m.n-i*(i+1)/2:][:m.n] }

func (m *matrix) inverseDiagonal() []float64 {
	inverses := make([]float64, m.n)
	for i := range inverses {
		inverses[i] = 1 / m.row(i)[i]
	}
	return inverses
}

// addOuter adds sign times the outer product of a sparse vector with itself.
func (m *matrix) addOuter(at []Factor, values []float64, sign float64) {
	for a, first := range at {
		row, scale := m.row(int(first.Coefficient)), sign*values[a]
		for b := a; b < len(at); b++ {
			row[at[b].Coefficient] += scale * values[b]
		}
	}
}

// factor replaces the matrix by its Cholesky factor, skipping zeros.
func (m *matrix) factor() {
	var columns []int
	for i := range m.n {
		pivot := m.row(i)
		pivot[i] = math.Sqrt(pivot[i])
		columns = columns[:0]
		for j := i + 1; j < m.n; j++ {
			// What a subtraction leaves of a removed row is only rounding.
			if math.Abs(pivot[j]) < 1e-9 {
				pivot[j] = 0
				continue
			}
			pivot[j] /= pivot[i]
			columns = append(columns, j)
		}
		for a, j := range columns {
			row, scale := m.row(j), pivot[j]
			if 4*(len(columns)-a) > m.n-j { // full enough for vector instructions to win
				floats.AddScaled(row[j:], -scale, pivot[j:])
				continue
			}
			for _, k := range columns[a:] {
				row[k] -= scale * pivot[k]
			}
		}
	}
}

// downdate takes the outer product of a sparse vector out of a factored matrix.
func (m *matrix) downdate(at []Factor, values []float64) {
	x := make([]float64, m.n)
	for a, f := range at {
		x[f.Coefficient] = values[a]
	}
	for i := range m.n {
		if x[i] == 0 {
			continue
		}
		row := m.row(i)[i:]
		sine := x[i] / row[0]
		cosine := math.Sqrt(1 - sine*sine)
		inverse, rest := 1/cosine, x[i:][:len(row)]
		for j := range row {
			row[j] = (row[j] - sine*rest[j]) * inverse
			rest[j] = cosine*rest[j] - sine*row[j]
		}
	}
}

// solve replaces x by the factored matrix's inverse times x.
func (m *matrix) solve(x []float64) {
	for i := range m.n {
		row := m.row(i)
		x[i] /= row[i]
		floats.AddScaled(x[i+1:], -x[i], row[i+1:])
	}
	for i := m.n - 1; i >= 0; i-- {
		row := m.row(i)
		x[i] = (x[i] - floats.Dot(row[i+1:], x[i+1:])) / row[i]
	}
}
