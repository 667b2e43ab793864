package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/uhp-probe/uhp-probe/config"
	"github.com/uhp-probe/uhp-probe/internal/app"
)

func init() { commands = append(commands, newReplayCommand) }

func newReplayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "replay FILE...",
		Short:   "Evaluate recordings, HAR files or fixtures",
		Long:    "Evaluate saved traffic with the same rules as live traffic, without waiting for its recorded delays.\nFiles with no UHP traffic at all give exit status 2.",
		Example: "  uhp-probe replay incident.jsonl --report findings.json",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("replay needs a recording, a HAR file or a fixture, as in: uhp-probe replay incident.jsonl")
			}
			return nil
		},
	}
	return bindConfigWithWebUI("serve", cmd, config.Replay, func(ctx context.Context, cfg *config.Config, paths []string) error {
		return exitStatus(app.RunReplay(ctx, cfg, paths, cmd.ErrOrStderr()))
	})
}
