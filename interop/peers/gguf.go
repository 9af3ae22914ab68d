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
	const width, control, plain, raw, unknown = 64, 3, 1, 6, 2
	tokens, kinds := []string{"<unk>", "<s>", "</s>", "<|im_start|>", "<|im_end|>"}, []int32{unknown, control, control, control, control}
	const end = 4
	for b := range 256 {
		tokens, kinds = append(tokens, fmt.Sprintf("<0x%02X>", b)), append(kinds, raw)
	}
	first := len(tokens)
	for _, fragment := range fragments {
		tokens, kinds = append(tokens, strings.ReplaceAll(fragment, " ", "▁")), append(kinds, plain)
	}
	embedding, output := make([]float32, len(tokens)*width), make([]float32, len(tokens)*width)
	for token := range tokens {
		embedding[token*width+max(token-first+1, 0)] = 1
		if token >= first {
			output[token*width+token-first] = 10
		}
	}
	output[end*width+len(fragments)] = 10

	var g gguf
	g.set("general.architecture", "llama")
	g.set("general.file_type", uint32(0))
	for key, n := range map[string]uint32{"context_length": 4096, "embedding_length": width, "block_count": 1, "feed_forward_length": width,
		"attention.head_count": 1, "attention.head_count_kv": 1, "rope.dimension_count": width} {
		g.set("llama."+key, n)
	}
	g.set("llama.attention.layer_norm_rms_epsilon", float32(1e-5))
	g.set("tokenizer.ggml.model", "llama")
	g.set("tokenizer.ggml.tokens", tokens)
	g.set("tokenizer.ggml.scores", make([]float32, len(tokens)))
	g.set("tokenizer.ggml.token_type", kinds)
	g.set("tokenizer.ggml.bos_token_id", uint32(1))
	g.set("tokenizer.ggml.eos_token_id", uint32(end))
	g.set("tokenizer.chat_template", chatML)
	g.tensor("token_embd", embedding, width, uint64(len(tokens)))
	g.tensor("output", output, width, uint64(len(tokens)))
	for _, norm := range []string{"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"} {
		g.tensor(norm, slices.Repeat([]float32{1}, width), width)
	}
	for _, idle := range []string{"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"} {
		g.tensor("blk.0."+idle, make([]float32, width*width), width, width)
	}
	path := filepath.Join(t.TempDir(), "reciter.gguf")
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
	switch put(&g.values, key); v := value.(type) {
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
