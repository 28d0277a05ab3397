package sumfit

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// matrix is the upper triangle of a symmetric, positive definite matrix, most
// of whose early rows are nearly empty.
type matrix struct {
	n     int
	cells []float64
}

func newMatrix(n int) *matrix { return &matrix{n, make([]float64, n*(n+1)/2)} }

// row is indexed by column, from i on. What lies before that belongs to earlier rows.
func (m *matrix) row(i int) []float64 { return m.cells[i*m.n-i*(i+1)/2:][:m.n] }

func (m *matrix) inverseDiagonal() []float64 {
	inverses := make([]float64, m.n)
	for i := range inverses {
		inverses[i] = 1 / m.row(i)[i]
	}
	return inverses
}

// addOuter adds the outer product of a sparse vector with itself.
func (m *matrix) addOuter(at []Factor, values []float64) {
	for a, first := range at {
		row, scale := m.row(int(first.Coefficient)), values[a]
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
			if pivot[j] == 0 {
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
