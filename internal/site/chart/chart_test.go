package chart

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
)

func TestLinesOfOneShapeKeepTheirOwnPointsAndNames(t *testing.T) {
	const name = `</script>"data":"points"__f__`
	for _, y := range []float64{1.5, 2e6} {
		chart, err := Lines("t", Decode, Axis{Name: "users", LogBase: 2}, Axis{}, []Series{
			{Name: name, Dots: true, Points: []Point{{Label: name, X: 1, Y: y}}},
			{Name: "ceiling", Guide: true, Points: []Point{{X: 1, Y: 9}, {X: 2, Y: 8}}},
		})
		var option struct {
			Series []struct {
				Name, Type string
				Data       []struct {
					Name  string
					Value [2]float64
				}
			}
		}
		if err != nil || json.Unmarshal(chart.Option, &option) != nil || strings.Contains(string(chart.Option), "<") {
			t.Fatalf("%s, %v", chart.Option, err)
		}
		dots, guide := option.Series[0], option.Series[1]
		if dots.Name != name || dots.Type != "scatter" || dots.Data[0].Name != name || dots.Data[0].Value != [2]float64{1, y} || guide.Data[1].Value != [2]float64{2, 8} {
			t.Errorf("got %+v", option)
		}
	}
}

func TestANonNumberIsAnErrorNotAnEmptyChart(t *testing.T) {
	if _, err := Lines("t", Decode, Axis{}, Axis{}, []Series{{Points: []Point{{Y: math.NaN()}}}}); err == nil {
		t.Error("no error")
	}
}
