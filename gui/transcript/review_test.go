package transcript

import "testing"

func TestAFileAtTheTopShowsItsWholeHead(t *testing.T) {
	r := open(t, NewReview(), 600, 200)
	r.show(messages{count: 20, items: func(int) []Item { return []Item{{Kind: Fold, Framed: true, Subject: "cart/total.go"}} }})
	want := r.frame[0].origin.Y
	for _, file := range []int{5, 0} {
		r.ShowAtTop(file)
		if got := r.frame[0]; got.at.message != file || got.origin.Y != want {
			t.Errorf("for file %d, file %d starts at %d, not %d", file, got.at.message, got.origin.Y, want)
		}
	}
}
