package peers

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// chatML is a chat template with sections for thinking and for tool calls.
const chatML = `{% if tools %}<|im_start|>system
<tools>{% for tool in tools %}{{ tool | tojson }}{% endfor %}</tools><|im_end|>
{% endif %}{% for m in messages %}<|im_start|>{{ m.role }}
{% if m.reasoning_content %}<think>
{{ m.reasoning_content }}
</think>

{% endif %}{{ m.content or '' }}{% for call in m.tool_calls or [] %}
<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>{% endfor %}<|im_end|>
{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant
{% endif %}`

// Reciter writes a tiny model that answers every prompt with these fragments, and returns its path.
// Each fragment is a token. Attention does nothing, so the last token alone picks the next: any
// ordinary one embeds to axis 0, fragment i to axis i+1, and axis i votes for fragment i.
func Reciter(t testing.TB, fragments ...string) string {
	m := newTinyModel(4096)
	for i, fragment := range fragments {
		m.vote(i, m.addToken(fragment, plainToken, i+1), 10)
	}
	m.vote(len(fragments), endToken, 10)
	return m.write(t)
}

// The word that a Watcher looks for, and its answers.
const (
	Watchword = "<watchword>"
	Seen      = "SEEN"
	NotSeen   = "NOT-SEEN"
)

// Watcher writes a tiny model that says whether Watchword is anywhere in what it is given, and returns
// its path. Its attention averages all tokens, and only the watchword adds anything.
func Watcher(t testing.TB) string {
	const ordinary, answered, watched = 0, 1, 2 // the axes
	m := newTinyModel(65536)
	m.addToken(Watchword, wholeToken, watched)
	m.vote(ordinary, m.addToken(NotSeen, plainToken, answered), 10)
	m.vote(watched, m.addToken(Seen, plainToken, answered), 10)
	m.vote(answered, endToken, 1e6)
	m.value[watched*width+watched] = 1
	m.attended[watched*width+watched] = 1e5 // so that one token in the whole context outweighs the last
	return m.write(t)
}

// The kinds of token.
const (
	plainToken   = 1
	unknownToken = 2
	controlToken = 3
	wholeToken   = 4 // found in a prompt's text
	byteToken    = 6
)

const (
	width    = 64
	endToken = 4
)

// A tinyModel has one layer, and a token for each byte. Each matrix has rows of width weights.
type tinyModel struct {
	context           uint32
	tokens            []string
	kinds             []int32
	embedding, output []float32 // a row for each token
	value, attended   []float32
}

func newTinyModel(context uint32) *tinyModel {
	m := &tinyModel{context: context, value: make([]float32, width*width), attended: make([]float32, width*width)}
	m.addToken("<unk>", unknownToken, 0)
	for _, control := range []string{"<s>", "</s>", "<|im_start|>", "<|im_end|>"} {
		m.addToken(control, controlToken, 0)
	}
	for b := range 256 {
		m.addToken(fmt.Sprintf("<0x%02X>", b), byteToken, 0)
	}
	return m
}

func (m *tinyModel) addToken(text string, kind int32, axis int) (token int) {
	token = len(m.tokens)
	m.tokens, m.kinds = append(m.tokens, strings.ReplaceAll(text, " ", "▁")), append(m.kinds, kind)
	m.embedding, m.output = append(m.embedding, make([]float32, width)...), append(m.output, make([]float32, width)...)
	m.embedding[token*width+axis] = 1
	return token
}

func (m *tinyModel) vote(axis, token int, weight float32) { m.output[token*width+axis] = weight }

func (m *tinyModel) write(t testing.TB) (path string) {
	var g gguf
	g.set("general.architecture", "llama")
	g.set("general.file_type", uint32(0))
	for key, n := range map[string]uint32{"context_length": m.context, "embedding_length": width, "block_count": 1, "feed_forward_length": width,
		"attention.head_count": 1, "attention.head_count_kv": 1, "rope.dimension_count": width} {
		g.set("llama."+key, n)
	}
	g.set("llama.attention.layer_norm_rms_epsilon", float32(1e-5))
	g.set("tokenizer.ggml.model", "llama")
	g.set("tokenizer.ggml.tokens", m.tokens)
	g.set("tokenizer.ggml.scores", make([]float32, len(m.tokens)))
	g.set("tokenizer.ggml.token_type", m.kinds)
	g.set("tokenizer.ggml.bos_token_id", uint32(1))
	g.set("tokenizer.ggml.eos_token_id", uint32(endToken))
	g.set("tokenizer.chat_template", chatML)
	g.tensor("token_embd", m.embedding, width, uint64(len(m.tokens)))
	g.tensor("output", m.output, width, uint64(len(m.tokens)))
	for _, norm := range []string{"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"} {
		g.tensor(norm, slices.Repeat([]float32{1}, width), width)
	}
	g.tensor("blk.0.attn_v", m.value, width, width)
	g.tensor("blk.0.attn_output", m.attended, width, width)
	for _, idle := range []string{"attn_q", "attn_k", "ffn_gate", "ffn_up", "ffn_down"} {
		g.tensor("blk.0."+idle, make([]float32, width*width), width, width)
	}
	path = filepath.Join(t.TempDir(), "tiny.gguf")
	if err := os.WriteFile(path, g.file(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// A gguf is a file of version 3 in the making.
type gguf struct {
	values, infos, data bytes.Buffer
	valueCount, tensors uint64
}

func put(b *bytes.Buffer, values ...any) {
	for _, value := range values {
		if text, ok := value.(string); ok {
			put(b, uint64(len(text)), []byte(text))
		} else {
			_ = binary.Write(b, binary.LittleEndian, value) // all are of fixed size
		}
	}
}

func (g *gguf) set(key string, value any) {
	const unsigned, signed, float, text, array uint32 = 4, 5, 6, 8, 9
	g.valueCount++
	put(&g.values, key)
	switch v := value.(type) {
	case uint32:
		put(&g.values, unsigned, v)
	case float32:
		put(&g.values, float, v)
	case string:
		put(&g.values, text, v)
	case []int32:
		put(&g.values, array, signed, uint64(len(v)), v)
	case []float32:
		put(&g.values, array, float, uint64(len(v)), v)
	case []string:
		put(&g.values, array, text, uint64(len(v)))
		for _, item := range v {
			put(&g.values, item)
		}
	}
}

func (g *gguf) tensor(name string, weights []float32, dimensions ...uint64) {
	g.tensors++
	put(&g.infos, name+".weight", uint32(len(dimensions)), dimensions, uint32(0), uint64(g.data.Len()))
	put(&g.data, weights)
}

func (g *gguf) file() []byte {
	const alignment = 32
	var b bytes.Buffer
	put(&b, []byte("GGUF"), uint32(3), g.tensors, g.valueCount, g.values.Bytes(), g.infos.Bytes())
	put(&b, make([]byte, (alignment-b.Len()%alignment)%alignment), g.data.Bytes())
	return b.Bytes()
}
