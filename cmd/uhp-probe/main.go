// Command uhp-probe is a proxy that finds faults in Unified Harness Protocol traffic.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uhp-probe/uhp-probe/config"
	"github.com/uhp-probe/uhp-probe/internal/app"
	"github.com/uhp-probe/uhp-probe/internal/platform/version"
	"github.com/uhp-probe/uhp-probe/rules"
)

// commands holds a constructor for each subcommand. Each file adds its own.
var commands []func() *cobra.Command

func main() {
	os.Exit(executeCommand(newRootCommand()))
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "uhp-probe",
		Short: "Find the faults in UHP traffic that pass every schema check",
		Long: `uhp-probe sits between a client and a Unified Harness Protocol server, forwards
traffic unchanged, and says what went wrong, whose fault it is and how to fix it.

Exit status: 0 no finding at or above --fail-on, 1 findings,
2 could not run or the run was incomplete.`,
		Example: `  uhp-probe demo
  uhp-probe run --upstream https://uhp.example.com
  uhp-probe exec --upstream http://localhost:8080 -- npm test`,
		Version:       version.Get(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	// pflag prints this suffix after every boolean flag.
	const boolSuffix = "[=true|false]"
	cobra.AddTemplateFunc("omitBoolSuffix", strings.NewReplacer(boolSuffix, strings.Repeat(" ", len(boolSuffix))).Replace)
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), "FlagUsages |", "FlagUsages | omitBoolSuffix |"))
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %s --help)", err, cmd.CommandPath())
	})
	for _, newCommand := range commands {
		root.AddCommand(newCommand())
	}
	return root
}

func executeCommand(root *cobra.Command) int {
	err := root.Execute()
	var status exitStatus
	if err != nil && !errors.As(err, &status) {
		fmt.Fprintln(root.ErrOrStderr(), "uhp-probe:", err)
		return app.ExitCouldNotRun
	}
	return int(status)
}

// exitStatus is the error of a command that has already printed its result.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// toCommandError returns err, for executeCommand to print, or else status.
func toCommandError(status int, err error) error {
	if err != nil {
		return err
	}
	return exitStatus(status)
}

// resolveAPIKey returns the value of --api-key, or else of UHP_API_KEY. As a flag default, the key would appear in the
// help.
func resolveAPIKey(flag string) string { return cmp.Or(flag, os.Getenv("UHP_API_KEY")) }

// bindConfig adds the flags of settings to cmd, and calls run with their values and a context that an interrupt
// cancels.
func bindConfig(cmd *cobra.Command, settings config.Command, run func(context.Context, *config.Config, []string) error) *cobra.Command {
	settings.RegisterFlags(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cfg, err := settings.Load(cmd.Flags(), rules.Catalog)
		if err != nil {
			return err
		}
		ctx, stop := app.WithInterrupt(cmd.Context())
		defer stop()
		return run(ctx, cfg, args)
	}
	return cmd
}

// bindConfigWithWebUI is bindConfig for a command that serves the web UI only if the boolean flag is set.
func bindConfigWithWebUI(flag string, cmd *cobra.Command, settings config.Command, run func(context.Context, *config.Config, []string) error) *cobra.Command {
	isEnabled := cmd.Flags().Bool(flag, false, "then serve the web UI on --admin until interrupted")
	settings.Groups = append([]config.Group{config.Admin}, settings.Groups...)
	return bindConfig(cmd, settings, func(ctx context.Context, cfg *config.Config, args []string) error {
		if !*isEnabled {
			cfg.Admin = ""
		}
		return run(ctx, cfg, args)
	})
}
