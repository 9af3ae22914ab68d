package imports

import (
	"cmp"
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"math"
	"strconv"
	"strings"
	"time"

	"agentdesk/agent"
)

// anyDates is the options of encoding/json, except that every time.Time is read by parseDate.
var anyDates = jsonv2.JoinOptions(json.DefaultOptionsV1(), jsonv2.WithUnmarshalers(jsonv2.UnmarshalFunc(func(value []byte, at *time.Time) error {
	text := string(value)
	if value[0] == '"' {
		_ = json.Unmarshal(value, &text) // the decoder has checked it
	}
	*at = parseDate(strings.TrimSpace(text))
	return nil
})))

// parseDate reads an ISO 8601 date, in UTC if it has no zone, or a Unix time in any unit from
// seconds to nanoseconds. It returns the zero time for anything else.
func parseDate(text string) time.Time {
	if n, err := strconv.ParseFloat(text, 64); err == nil {
		const maxSeconds = 1e11 // the year 5138 in seconds, and 1973 in milliseconds
		for i := 0; i < 3 && n > maxSeconds; i++ {
			n /= 1000
		}
		if n > 0 && n <= maxSeconds {
			return plausible(time.UnixMicro(int64(math.Round(n * 1e6))))
		}
	}
	text = strings.ToUpper(strings.Replace(text, " ", "T", 1))
	for _, clock := range []string{"T15:04:05", "T15:04", ""} {
		for _, zone := range []string{"Z07:00", "Z0700", "Z07", "", " Z07:00", " Z0700", " UTC"} {
			if at, err := time.Parse(time.DateOnly+clock+zone, text); err == nil {
				return plausible(at)
			}
		}
	}
	return time.Time{}
}

// plausible returns the zero time in place of a date that only stands for none, such as 1970.
func plausible(at time.Time) time.Time {
	if at.Year() < 2000 {
		return time.Time{}
	}
	return at
}

// fillDates gives a date to all that has none. A conversation takes those of its messages, or else
// the file's. A message takes that of the one before it, or else the conversation's.
func fillDates(w *agent.Whole, file time.Time) {
	var first, last time.Time
	for _, m := range w.Messages {
		if first.IsZero() || !m.Created.IsZero() && m.Created.Before(first) {
			first = m.Created
		}
		if m.Created.After(last) {
			last = m.Created
		}
	}
	w.Created = cmp.Or(w.Created, first, w.Updated, file)
	w.Updated = cmp.Or(w.Updated, last, w.Created)
	dates := make(map[string]time.Time, len(w.Messages))
	for i := range w.Messages {
		m := &w.Messages[i]
		m.Created = cmp.Or(m.Created, dates[m.Parent], w.Created)
		dates[m.ID] = m.Created
	}
	for i, run := range w.Runs {
		w.Runs[i].Started = cmp.Or(run.Started, dates[run.ID], run.Ended, w.Created)
	}
}
