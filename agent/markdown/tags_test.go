package markdown

import "testing"

func TestAnHTMLBlockEndsAtItsClosingTagInAnyCase(t *testing.T) {
	for _, source := range []string{"<PRE>\nx\n</pre>\n\n# After", "<script>\nx\n</SCRIPT>\n\n# After"} {
		var d Document
		d.ReadAll(source)
		if last := d.Block(d.Len() - 1); last.Kind != Heading {
			t.Errorf("%q ends in a block of kind %d", source, last.Kind)
		}
	}
}
