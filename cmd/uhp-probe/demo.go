package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/uhp-probe/uhp-probe/config"
	"github.com/uhp-probe/uhp-probe/internal/app"
)

func init() { commands = append(commands, newDemoCommand) }

func newDemoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "See each headline fault found, with nothing to set up",
		Long:  "Run a mock server, the proxy and a scripted client in one process: healthy traffic first, then each fault.",
		Args:  cobra.NoArgs,
	}
	// The demo has fixed thresholds, and exits with 0 whatever it finds.
	settings := config.Command{Groups: []config.Group{config.File, config.Output, config.Evaluation}}
	return bindConfigWithWebUI("keep", cmd, settings, func(ctx context.Context, cfg *config.Config, _ []string) error {
		return exitStatus(app.RunDemo(ctx, cfg, cmd.ErrOrStderr()))
	})
}
