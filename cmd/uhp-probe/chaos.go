package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uhp-probe/uhp-probe/config"
	"github.com/uhp-probe/uhp-probe/internal/app"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/platform/suggest"
	"github.com/uhp-probe/uhp-probe/probes/chaos"
)

func init() { commands = append(commands, newChaosCommand) }

func newChaosCommand() *cobra.Command {
	var (
		options            app.ChaosOptions
		included, excluded []string
	)
	cmd := &cobra.Command{
		Use:   "chaos [flags] -- COMMAND [ARG...]",
		Short: "Test whether a client survives faults",
		Long: `Run COMMAND once as a control and record it. Then run it against that recording once
for each scenario, such as a truncated stream or a 429, and compare its exit status
and stdout with the control's. Only the control starts paid tasks.

COMMAND gets the variables that exec sets, and no standard input.

Exit status: 0 no scenario failed, 1 some did, 2 the control failed or nothing was verified.`,
		Example: `  uhp-probe chaos --upstream http://localhost:8080 -- python client.py
  uhp-probe chaos --playback task.jsonl --scenario truncate,duplicate --report chaos.xml -- node client.js`,
	}
	flags := cmd.Flags()
	// Flags after the name of COMMAND belong to it.
	flags.SetInterspersed(false)
	flags.StringSliceVar(&included, "scenario", nil, "run only the scenarios with these `NAMES`, separated by commas")
	flags.StringSliceVar(&excluded, "skip", nil, "do not run the scenarios with these `NAMES`")
	flags.DurationVar(&options.Timeout, "timeout", 0, "end the command after this `TIME` in a scenario (default: about 15s plus three times its usual duration)")
	flags.DurationVar(&options.ControlTimeout, "control-timeout", 30*time.Minute, "end the control run after this `TIME`")
	isListRequested := flags.Bool("list-scenarios", false, "describe the scenarios and exit")

	bindConfig(cmd, config.Chaos, func(ctx context.Context, cfg *config.Config, argv []string) (err error) {
		switch {
		case len(argv) == 0:
			return errors.New("chaos needs a command to run, as in: uhp-probe chaos --upstream URL -- python client.py")
		case options.Timeout < 0 || options.ControlTimeout <= 0:
			return errors.New("--timeout and --control-timeout must be positive")
		case cfg.Playback != "" && cfg.Record != "":
			return errors.New("record saves the control run against upstream, so it cannot be used with playback")
		}
		if options.Scenarios, err = selectScenarios(included, excluded); err != nil {
			return err
		}
		options.Argv, options.ExecFlags = argv, listExecFlags(flags, cfg)
		return exitStatus(app.RunChaos(ctx, cfg, options, cmd.OutOrStdout(), cmd.ErrOrStderr()))
	})
	runChaos := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *isListRequested {
			return printScenarios(cmd.OutOrStdout())
		}
		return runChaos(cmd, args)
	}
	return cmd
}

func selectScenarios(included, excluded []string) (_ []chaos.Scenario, err error) {
	for _, names := range [][]string{included, excluded} {
		for i, name := range names {
			if names[i], err = suggest.MatchName("scenario", strings.TrimSpace(name), chaos.ListNames()); err != nil {
				return nil, fmt.Errorf("%w (see --list-scenarios)", err)
			}
		}
	}
	selected := chaos.SelectScenarios(included, excluded)
	if len(selected) == 0 {
		return nil, errors.New("--skip leaves no scenario to run")
	}
	return selected, nil
}

func printScenarios(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, s := range chaos.Scenarios {
		kind, description := "broken", s.GetGeneralDescription()
		if s.Kind == chaos.Valid {
			kind = "valid"
		}
		if s.IsEndless {
			description += " Runs only if named."
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", s.Name, kind, description)
	}
	return table.Flush()
}

// listExecFlags returns the flags of this invocation that exec needs to reproduce a scenario. A recording that the
// user keeps replaces the upstream, because it costs no task.
func listExecFlags(flags *pflag.FlagSet, cfg *config.Config) (args []string) {
	names := []string{"config", "state-dir", "listen", "intercept", "playback", "playback-speed", "playback-ignore"}
	if cfg.Record != "" {
		args = []string{"--playback", cfg.Record}
	} else {
		names = append(names, "upstream", "preserve-host", "upstream-proxy", "upstream-ca", "upstream-cert", "upstream-key")
	}
	flags.Visit(func(flag *pflag.Flag) {
		if !slices.Contains(names, flag.Name) {
			return
		}
		switch value := flag.Value.(type) {
		case pflag.SliceValue:
			args = append(args, "--"+flag.Name, strings.Join(value.GetSlice(), ","))
		default:
			if text := flag.Value.String(); flag.NoOptDefVal != "" {
				args = append(args, "--"+flag.Name+"="+text)
			} else if strings.Contains(text, "://") {
				args = append(args, "--"+flag.Name, sanitize.RedactURL(text))
			} else {
				args = append(args, "--"+flag.Name, text)
			}
		}
	})
	return args
}
