package look

import (
	"image/color"
	"math"
	"reflect"
	"strings"
	"testing"
)

func TestContrastIsThatOfWCAG(t *testing.T) {
	for ink, want := range map[uint32]float64{0x000000: 21, 0x767676: 4.54, 0x0000ff: 8.59, 0xffffff: 1} {
		if got := Contrast(rgb(ink), rgb(0xffffff)); math.Abs(got-want) > 0.01 {
			t.Errorf("%06x on white has %.2f, want %.2f", ink, got, want)
		}
	}
}

// Syntax, diffs and a program's output use every ink, and any of it may be selected or found.
func TestBothThemesMeetLevelAA(t *testing.T) {
	const (
		inks     = "Text Muted Accent Good Bad Waiting Purple Cyan"
		surfaces = "Page Sidebar Raised Chosen GoodFill BadFill WaitingFill"
		marks    = "Selection Match CurrentMatch AddedWord RemovedWord"
		unpaired = "Dark Line Scrim" // rules and the dimming behind a dialog say nothing
	)
	pairs := []struct {
		above, below string
		least        float64
	}{
		{inks, surfaces + " " + marks, TextContrast},
		{"OnAccent", "Accent Good Bad Waiting Muted Text", TextContrast}, // filled buttons and badges
		{"Edge", "Page Sidebar Raised", SignContrast},
	}
	checked := map[string]bool{}
	for _, p := range []Palette{light, dark} {
		named := func(name string) color.NRGBA {
			checked[name] = true
			return reflect.ValueOf(p).FieldByName(name).Interface().(color.NRGBA)
		}
		for _, pair := range pairs {
			for above := range strings.FieldsSeq(pair.above) {
				for below := range strings.FieldsSeq(pair.below) {
					if got := Contrast(named(above), named(below)); got < pair.least || named(below).A != 0xff {
						t.Errorf("with Dark %v, %s on %s has a contrast of %.2f", p.Dark, above, below, got)
					}
				}
			}
		}
	}
	for field := range reflect.TypeFor[Palette]().Fields() {
		if !checked[field.Name] && !strings.Contains(unpaired, field.Name) {
			t.Errorf("%s is in no pair", field.Name)
		}
	}
}
