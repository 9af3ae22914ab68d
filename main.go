// AgentDesk is one window for any AI agent. Runs outlive the window, and nothing is
// approved by accident.
package main

import (
	"context"
	_ "embed"
	"os"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"
	"github.com/adrg/xdg"
	"github.com/pelletier/go-toml/v2"

	"agentdesk/cli"
	"agentdesk/gui"
)

// Fyne finds neither of these after a plain go install, so the binary carries them.
var (
	//go:embed FyneApp.toml
	manifest []byte
	//go:embed assets/icon.png
	icon []byte
)

func main() {
	about := metadata()
	os.Exit(cli.Main(func(ctx context.Context, o cli.WindowOptions) {
		_ = os.MkdirAll(xdg.CacheHome, 0o700) // Fyne complains without it, but works
		app.SetMetadata(about)
		gui.Run(ctx, app.New(), gui.Options(o))
	}, about.Version))
}

func metadata() fyne.AppMetadata {
	var file struct {
		Details struct {
			Name, ID, Version string
			Build             int
		}
		Migrations map[string]bool
	}
	if err := toml.Unmarshal(manifest, &file); err != nil {
		panic("FyneApp.toml: " + err.Error())
	}
	d := file.Details
	return fyne.AppMetadata{ID: d.ID, Name: d.Name, Version: d.Version, Build: d.Build,
		Icon: fyne.NewStaticResource("icon.png", icon), Migrations: file.Migrations}
}
