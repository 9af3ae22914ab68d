package voicetest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gorilla/websocket"

	"agentdesk/agent/agenttest"
)

// A Dialect is a protocol of live speech.
type Dialect string

// The dialects.
const (
	Guide    Dialect = "guide"
	Recipe   Dialect = "recipe"
	Realtime Dialect = "realtime"
)

// Fields are those of a frame.
type Fields = map[string]any

// Heard is what the server writes down of every turn.
const Heard = "A question"

// A Frame is a message that the server received, other than sound.
type Frame struct {
	Type    string
	Item    string `json:"itemId"`
	HeardMS *int64 `json:"heardMs"`
	Raw     string `json:"-"`
}

// A Server tells speech by its loudness, as simple servers do, so an echo would be a turn to it.
type Server struct {
	URL     string
	dialect Dialect
	answer  func(turn int)

	mu     sync.Mutex
	ws     *websocket.Conn
	frames []Frame
	turns  int
	// loud and quiet count the frames of the present turn.
	loud, quiet int
}

// Start returns a listening server, which calls answer, unless that is nil, at the end of each spoken turn.
func Start(t testing.TB, dialect Dialect, answer func(s *Server, turn int)) *Server {
	s := &Server{dialect: dialect}
	s.answer = func(turn int) {
		if answer != nil {
			answer(s, turn)
		}
	}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		s.CloseWith(websocket.CloseGoingAway)
		server.Close()
	})
	s.URL = "ws" + strings.TrimPrefix(server.URL, "http") + "/" + string(dialect)
	return s
}

// Address is the server as an agent's address.
func (s *Server) Address() string { return "voice:" + s.URL }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	ws, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer ws.Close()
	if s.dialect == Recipe && r.FormValue("session") == "" {
		s.refuse(ws, websocket.ClosePolicyViolation)
		return
	}
	s.mu.Lock()
	s.ws, s.frames = ws, append(s.frames, Frame{Type: "connected", Raw: r.URL.String()})
	s.mu.Unlock()
	s.sendIn(map[Dialect]Fields{Realtime: {"type": "session.created"}})
	for {
		kind, data, err := ws.ReadMessage()
		if err != nil {
			return
		}
		var f struct {
			Frame
			Audio    []byte
			ItemID   string `json:"item_id"`
			AudioEnd *int64 `json:"audio_end_ms"`
		}
		if kind == websocket.BinaryMessage && s.dialect != Realtime {
			f.Audio = data
		} else if json.Unmarshal(data, &f) != nil {
			f.Type = "unreadable"
		}
		if f.Type == "speak" && !speakable(data) {
			s.refuse(ws, websocket.CloseUnsupportedData)
			return
		}
		if f.AudioEnd != nil {
			f.Item, f.HeardMS = f.ItemID, f.AudioEnd
		}
		f.Raw = string(data)
		if f.Audio != nil {
			s.listen(f.Audio)
			continue
		}
		s.mu.Lock()
		s.frames = append(s.frames, f.Frame)
		s.mu.Unlock()
	}
}

// speakable checks a request for speech as the recipe's server does.
func speakable(data []byte) bool {
	var f struct {
		ID          *int64
		Text, Voice *string
	}
	return json.Unmarshal(data, &f) == nil && f.ID != nil && f.Text != nil && f.Voice != nil
}

// refuse reads on to the client's goodbye, or a reset could overtake the code.
func (s *Server) refuse(ws *websocket.Conn, code int) {
	s.mu.Lock()
	err := ws.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(code, ""))
	s.mu.Unlock()
	for err == nil {
		_, _, err = ws.ReadMessage()
	}
}

func (s *Server) listen(sound []byte) {
	const onset, pause = 3, 35
	s.mu.Lock()
	s.quiet++
	if Loud(sound) {
		s.loud, s.quiet = s.loud+1, 0
	}
	began, ended := s.loud == onset && s.quiet == 0, s.loud >= onset && s.quiet == pause
	if began {
		s.turns++
	} else if s.quiet >= pause {
		s.loud = 0
	}
	turn := s.turns
	s.mu.Unlock()
	if id := fmt.Sprint("user-", turn); began {
		s.BargeIn(id)
	} else if ended {
		s.sendIn(map[Dialect]Fields{
			Recipe:   {"type": "heard", "itemId": id, "text": Heard},
			Realtime: {"type": "conversation.item.input_audio_transcription.completed", "item_id": id, "transcript": Heard},
		})
		s.answer(turn)
	}
}

// BargeIn says that the user has begun to talk.
func (s *Server) BargeIn(item string) {
	s.sendIn(map[Dialect]Fields{
		Guide:    {"type": "input_audio_buffer.speech_started"},
		Recipe:   {"type": "speech-started", "itemId": item},
		Realtime: {"type": "input_audio_buffer.speech_started", "item_id": item},
	})
}

// Speak sends an answer's words and its sound, all at once.
func (s *Server) Speak(item, text string, sound []byte) {
	s.sendIn(map[Dialect]Fields{
		Recipe:   {"type": "said", "itemId": item, "delta": text},
		Realtime: {"type": "response.output_audio_transcript.delta", "item_id": item, "delta": text},
	})
	const odd = 9601 // so that pieces end in the middle of a sample
	for piece := range slices.Chunk(sound, odd) {
		s.sendIn(map[Dialect]Fields{
			Guide:    {"type": "response.audio.delta", "itemId": item, "delta": piece},
			Recipe:   {"type": "audio", "itemId": item, "audio": piece},
			Realtime: {"type": "response.output_audio.delta", "item_id": item, "delta": piece},
		})
	}
}

func (s *Server) sendIn(forms map[Dialect]Fields) {
	if f := forms[s.dialect]; f != nil {
		s.Send(f)
	}
}

// Send sends any frame.
func (s *Server) Send(f Fields) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.ws.WriteJSON(f) // the client may have left
}

// CloseWith ends the connection.
func (s *Server) CloseWith(code int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ws != nil {
		_ = s.ws.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(code, ""))
	}
}

// Turns counts the times that the user was heard to begin talking.
func (s *Server) Turns() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.turns
}

// Await returns the nth frame, counted from 1, that fits. Each connection is a frame of the type "connected".
func (s *Server) Await(t testing.TB, n int, fits func(Frame) bool) (found Frame) {
	t.Helper()
	agenttest.Eventually(t, "a frame from the client", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		fitting := slices.DeleteFunc(slices.Clone(s.frames), func(f Frame) bool { return !fits(f) })
		if len(fitting) >= n {
			found = fitting[n-1]
		}
		return len(fitting) >= n
	})
	return found
}

// OfType fits the frames of a type.
func OfType(name string) func(Frame) bool { return func(f Frame) bool { return f.Type == name } }

// Cuts fits the frame that says how much of an answer was heard.
func Cuts(f Frame) bool { return f.HeardMS != nil }
