package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/uhp-probe/uhp-probe/config"
	"github.com/uhp-probe/uhp-probe/internal/app"
	"github.com/uhp-probe/uhp-probe/rules"
)

func init() { commands = append(commands, newRunCommand) }

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Forward and evaluate traffic until interrupted",
		Long: `Run the proxy until SIGINT or SIGTERM, then drain, summarise and write the report.

Ordinary requests go to --upstream. The same port is a forward proxy, which
decrypts and inspects the upstream's host and the --intercept hosts.
SIGHUP reloads --tls-cert, and the rule settings and suppressions of --config.`,
		Example: `  uhp-probe run --upstream https://uhp.example.com/api/harness
  uhp-probe run --intercept uhp.example.com --report findings.json`,
		Args: cobra.NoArgs,
	}
	check := cmd.Flags().Bool("check", false, "validate the settings and exit")
	return addListFaultsFlag(bindConfig(cmd, config.Run, func(ctx context.Context, cfg *config.Config, _ []string) error {
		if *check {
			err := app.CheckConfig(cfg)
			if err == nil {
				fmt.Fprintln(cmd.ErrOrStderr(), "The settings are valid.")
			}
			return err
		}
		reload := func() (*config.Config, error) { return config.Run.Load(cmd.Flags(), rules.Catalog) }
		return exitStatus(app.RunProxy(ctx, cfg, reload, cmd.OutOrStdout(), cmd.ErrOrStderr()))
	}))
}
