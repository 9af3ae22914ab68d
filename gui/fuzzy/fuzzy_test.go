package fuzzy_test

import (
	"fmt"
	"strings"
	"testing"

	"agentdesk/gui/fuzzy"
)

func TestTheBestMatchComesFirst(t *testing.T) {
	index := fuzzy.New(strings.Fields("README.md billing/ invoices/ billing/invoice.go billing/invoice_test.go billing/old_invoice.go invoices/a.pdf ui/InVoice.tsx"))
	for query, want := range map[string]string{
		"":         "README.md billing/ invoices/",
		"invoice":  "invoices/ ui/InVoice.tsx billing/invoice.go",
		"billing/": "billing/ billing/invoice.go billing/old_invoice.go",
		"BINVGO":   "billing/invoice.go billing/old_invoice.go billing/invoice_test.go",
		"itest":    "billing/invoice_test.go",
		"zebra":    "",
	} {
		if got := strings.Join(index.Find(query, 3), " "); got != want {
			t.Errorf("%q found %q", query, got)
		}
	}
}

// BenchmarkFind searches 100,000 paths that share most of their letters, so that few are passed over unread.
func BenchmarkFind(b *testing.B) {
	var paths []string
	for i := range 100_000 {
		paths = append(paths, fmt.Sprintf("packages/service%d/src/components/group%d/InvoiceTable%d.tsx", i%50, i%400, i))
	}
	index := fuzzy.New(paths)
	for _, query := range []string{"", "i", "table99", "pksrcinvx", "zebra"} {
		b.Run("@"+query, func(b *testing.B) {
			for b.Loop() {
				index.Find(query, 50)
			}
		})
	}
}
