package document

import (
	"context"
	"errors"
	"testing"
	"time"

	"agentdesk/agent/document/documenttest"
)

func TestAThirdDocumentWaits(t *testing.T) {
	pdf := documenttest.PDF(documenttest.Line(72, 700, "A page"))
	occupy := func() {
		slots <- struct{}{}
		t.Cleanup(func() { <-slots })
	}
	occupy()
	if _, err := Read(t.Context(), "second.pdf", pdf, nil); err != nil {
		t.Fatal(err)
	}
	occupy()
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := convertInChild(ctx, job{pdfFormat, pdf, defaultLimits}, nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the third gave %v", err)
	}
}
