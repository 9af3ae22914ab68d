package doctor

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"agentdesk/agent/child"
	"agentdesk/storage/secrets"
	"agentdesk/voice/audio"
)

// This file checks what AgentDesk takes from the system.

// advise picks the advice for this system.
func advise(linux, macOS, windows string) string {
	switch runtime.GOOS {
	case "darwin":
		return macOS
	case "windows":
		return windows
	}
	return linux
}

func checkGit(ctx context.Context) []Finding {
	install := advise("Install the package git.", "Run `xcode-select --install`.", "Run `winget install Git.Git`.")
	cmd := exec.CommandContext(ctx, "git", "--version")
	cmd.Dir, cmd.WaitDelay = os.TempDir(), time.Second
	child.Prepare(cmd)
	output, err := cmd.Output()
	version := regexp.MustCompile(`\d+(\.\d+)+`).Find(output)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return []Finding{missing("git is not on the PATH, so there is no review, rewind, commit or worktree.", install)}
	case err != nil || version == nil:
		return []Finding{problem("`git --version` fails.", install)}
	}
	return []Finding{ok("Version %s", version)}
}

func (e exam) checkKeyring(ctx context.Context) []Finding {
	saved, _ := e.settings() // checkSettings reports a mistake
	switch err := secrets.Probe(ctx); {
	case err == nil:
		return []Finding{ok("It is there to keep keys and logins.")}
	case errors.Is(err, secrets.ErrLocked):
		return []Finding{ok("It is locked, and will ask for its password when a secret is needed.")}
	}
	advice := advise("Install gnome-keyring, or switch on the Secret Service of KWallet or KeePassXC, in a desktop session.",
		"Unlock the login keychain.", "Start the Credential Manager service.") + " Or name an environment variable for each secret."
	if kept := saved.KeyringSecrets(); kept > 0 {
		return []Finding{problem("No keyring can be reached, and the settings have "+english.Plural(kept, "secret", "")+" in one.", advice)}
	}
	return []Finding{missing("No keyring can be reached, so a pasted key lasts only until you quit.", advice)}
}

func (e exam) checkSound(context.Context) []Finding {
	saved, _ := e.settings() // checkSettings reports a mistake
	microphones, speakers, err := audio.Devices()
	if err != nil || audio.Probe() != nil {
		const restart = "Start the system's audio service."
		return []Finding{missing("No sound system can be reached, so there is no voice.",
			advise("Start PipeWire or PulseAudio, and install libpulse (libpulse0 on Debian).", restart, restart))}
	}
	echo := ok("speexdsp is there to cancel echo.")
	if !audio.CancelsEcho() {
		echo = missing("speexdsp is not installed, so a hands-free call works best with headphones.",
			advise("Install it (libspeexdsp1 on Debian).", "Run `brew install speexdsp`.", "Put libspeexdsp-1.dll beside agentdesk.exe."))
	}
	return []Finding{checkDevices("microphone", microphones, saved.Voice.Microphone), checkDevices("speaker", speakers, saved.Voice.Speaker), echo}
}

func checkDevices(noun string, devices []string, chosen string) Finding {
	switch {
	case chosen != "" && !slices.Contains(devices, chosen):
		return problem("The "+noun+" that the settings name was not found.", "Plug it in, or choose another in the settings.")
	case len(devices) == 0:
		return missing("There is no "+noun+", which voice needs.", "Plug one in.")
	}
	return ok("%s", english.Plural(len(devices), noun, ""))
}
