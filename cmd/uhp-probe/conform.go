package main

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/uhp-probe/uhp-probe/config"
	"github.com/uhp-probe/uhp-probe/internal/app"
	"github.com/uhp-probe/uhp-probe/probes/conform"
)

func init() { commands = append(commands, newConformCommand) }

func newConformCommand() *cobra.Command {
	var (
		options     conform.Options
		taskSeconds float64
	)
	cmd := &cobra.Command{
		Use:   "conform",
		Short: "Drive a server through the conformance checks",
		Long: `Run the checks of the official uhp-conformance suite, with its flags, ids and report,
and evaluate every exchange with the passive rules as well. This starts paid tasks, and
says how many first. Only the official suite supports an official claim.

Exit status: 0 no check failed, 1 some did, 2 could not run.`,
		Example: `  UHP_API_KEY=... uhp-probe conform --base-url https://uhp.example.com --class full
  uhp-probe conform --host "./my-server --port 0" --thorough --strict --json report.json`,
		Args: cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.StringVar(&options.BaseURL, "base-url", "", "the server's root `URL`, without /v1")
	flags.StringVar(&options.HostCommand, "host", "", "start the server with this shell `COMMAND`, which prints NAME-url=URL")
	flags.StringVar(&options.APIKey, "api-key", "", "the bearer `TOKEN`; UHP_API_KEY keeps it off the command line")
	flags.StringVar((*string)(&options.Class), "class", string(conform.Core), "the `CLASS` to test: core, extended or full")
	flags.StringVar(&options.HarnessID, "harness-id", "", "run tasks on the harness with this `ID` instead of the first")
	flags.StringVar(&options.Model, "model", "", "run tasks with this `MODEL`")
	flags.StringArrayVar(&options.Headers, "header", nil, "add this `HEADER`, as \"NAME: VALUE\", to every request (repeatable)")
	flags.StringVar(&options.MCPURL, "plugin-mcp-url", "", "the `URL` of an MCP server, for a host that rejects one that it cannot reach")
	flags.Float64Var(&taskSeconds, "task-timeout", conform.DefaultTaskTimeout.Seconds(), "the `SECONDS` that one task may take")
	flags.StringSliceVar(&options.Only, "only", nil, "run only the checks with these `IDS`, separated by commas")
	flags.BoolVar(&options.Thorough, "thorough", false, "also test what the official suite does not, with more paid tasks")
	flags.IntVar(&options.Parallel, "parallel", conform.DefaultParallel, "run at most `N` tasks at once")
	flags.StringSliceVar(&options.Unsupported, "unsupported", nil, "skip the checks and rules of a `CAPABILITY` that the server lacks (repeatable)")
	flags.BoolVar(&options.Strict, "strict", false, "also fail on a violation among the findings")
	flags.StringVar(&options.JSONPath, "json", "", "write the report to this `FILE`")
	flags.StringVar(&options.Label, "label", "", "a `NAME` for the server in the report")
	flags.BoolVar(&options.Plain, "plain", false, "show no colour and no progress")

	return bindConfig(cmd, config.Command{Groups: []config.Group{config.Dialing}}, func(ctx context.Context, cfg *config.Config, _ []string) error {
		options.APIKey = resolveAPIKey(options.APIKey)
		options.MCPURL = cmp.Or(options.MCPURL, os.Getenv("UHP_PLUGIN_MCP_URL"))
		options.TaskTimeout = time.Duration(taskSeconds * float64(time.Second))
		return toCommandError(app.RunConform(ctx, cfg, options, cmd.OutOrStdout(), cmd.ErrOrStderr()))
	})
}
