package settings

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"agentdesk/gui/kit"
	"agentdesk/storage/settings"
	"agentdesk/voice/audio"
)

// OpenVoice shows the settings for speech.
func (d *Dialog) OpenVoice() {
	d.current = slices.IndexFunc(tabs(), func(t tab) bool { return t.name == "Voice" })
	d.Open()
}

func (d *Dialog) voicePage() page {
	v := d.saved.Voice
	devices := kit.Either(small("Looking for sound devices…"))
	var microphones, speakers []string
	d.opts.Pump.Go(func(context.Context) (err error) {
		microphones, speakers, err = audio.Devices()
		return err
	}, func(err error) {
		devices.Objects = []fyne.CanvasObject{kit.Halves(12,
			d.deviceField("Microphone", microphones, func(v *settings.Voice) *string { return &v.Microphone }),
			d.deviceField("Speaker", speakers, func(v *settings.Voice) *string { return &v.Speaker }))}
		if err != nil {
			devices.Objects = []fyne.CanvasObject{small(err.Error())}
		}
		d.modal.Fit()
	})
	return page{
		about: "The microphone opens only when you press Talk or F8. No sound is stored, and speech never approves an action.",
		content: kit.Column(12, devices,
			kit.Column(0,
				d.check("Hands-free: the microphone stays open until you mute it", v.HandsFree, func(s *settings.Settings, on bool) { s.Voice.HandsFree = on }),
				d.check("Read answers aloud as they come", v.ReadAloud, func(s *settings.Settings, on bool) { s.Voice.ReadAloud = on })),
			d.serviceCard("Dictation", "whisper-cli -m ggml-base.bin -nt -f -",
				"A command is given a WAV file on standard input, and writes the words. An address is that of an OpenAI-compatible API.",
				func(v *settings.Voice) *settings.SpeechService { return &v.Dictation }),
			d.serviceCard("Reading aloud", "espeak-ng --stdout",
				"A command is given text on standard input, and writes a WAV file. An address is that of an OpenAI-compatible API, or of a voice socket.",
				func(v *settings.Voice) *settings.SpeechService { return &v.Reading })),
	}
}

func (d *Dialog) deviceField(label string, names []string, field func(*settings.Voice) *string) fyne.CanvasObject {
	chosen := *field(&d.saved.Voice)
	names = append([]string{""}, names...)
	if !slices.Contains(names, chosen) {
		names = append(names, chosen) // it is unplugged
	}
	choice := kit.NewChoice(append([]string{"The system’s default"}, names[1:]...), slices.Index(names, chosen), func(i int) {
		d.update(func(s *settings.Settings) { *field(&s.Voice) = names[i] }, "")
	})
	return kit.NewField(label, choice.Button, "").Container
}

func (d *Dialog) serviceCard(title, example, hint string, field func(*settings.Voice) *settings.SpeechService) fyne.CanvasObject {
	was := *field(&d.saved.Voice)
	return card(strong(title), []*kit.Text{small(cmp.Or(was.Target(), "Not set up"))}, kit.NewButton("Set up…", kit.Outlined, func() {
		var f *form
		var values *credentials
		target, model, voice := entryWith(was.Target(), example), entryWith(was.Model, "The usual one"), entryWith(was.Voice, "The usual one")
		f = newForm(d, title, nil, func() {
			service := settings.SpeechService{Model: strings.TrimSpace(model.Text()), Voice: strings.TrimSpace(voice.Text()), Language: was.Language}
			service.Command = strings.TrimSpace(target.Text())
			if isAddress(service.Command) {
				service.Command, service.URL = "", service.Command
			}
			var err error
			if service.Headers, service.Query, service.Env, err = values.values(); err != nil {
				f.complain(err)
				return
			}
			f.store(func(context.Context) error {
				return d.opts.Editor.SaveVoice(func(v *settings.Voice) { *field(v) = service })
			}, func() {})
		})
		values = newCredentials(f, was.Headers, was.Query, was.Env)
		names := kit.Halves(12, kit.NewField("Model", model, "").Container, kit.NewField("Voice, for reading aloud", voice, "").Container)
		target.OnChanged = func() {
			names.Hidden = !isAddress(target.Text())
			values.showFor(names.Hidden)
			f.modal.Fit()
		}
		f.fields.Objects = []fyne.CanvasObject{kit.NewField("Command or address", target, hint).Container, names, values.remote, values.local}
		target.OnChanged()
		f.modal.Open()
		d.canvas().Focus(target)
	}))
}

func isAddress(target string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(target), " ")
	return strings.Contains(first, "://")
}
