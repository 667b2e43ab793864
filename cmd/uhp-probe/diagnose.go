package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/uhp-probe/uhp-probe/config"
	"github.com/uhp-probe/uhp-probe/internal/app"
	"github.com/uhp-probe/uhp-probe/probes/diagnose"
)

func init() { commands = append(commands, newDiagnoseCommand) }

func newDiagnoseCommand() *cobra.Command {
	var options app.DiagnoseOptions
	cmd := &cobra.Command{
		Use:   "diagnose URL... | --compare FILE FILE",
		Short: "Find the hop that buffers a stream",
		Long: `Find the hop that buffers or truncates a stream, and the setting that fixes it.

Give the addresses of one service, from the outermost hop to the origin. Each costs
two small paid tasks, or four if it offers HTTP/2. With --compare, give recordings
of the same traffic at two points instead, which costs nothing.

Exit status: 0 no faulty hop found, 1 the stream is buffered or truncated, 2 could not run.`,
		Example: `  uhp-probe diagnose https://uhp.example.com http://10.0.0.5:8080
  uhp-probe diagnose --compare edge.jsonl origin.jsonl --json diagnosis.json`,
		Args: func(_ *cobra.Command, args []string) error {
			if options.Compare && len(args) != 2 || len(args) == 0 {
				return errors.New("give one or more URLs, outermost first, or --compare and two recordings")
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&options.Compare, "compare", false, "compare two recordings instead of running tasks")
	flags.StringVar(&options.JSON, "json", "", "also write the diagnosis to `FILE`")
	flags.StringVar(&options.APIKey, "api-key", "", "the bearer `KEY`; UHP_API_KEY keeps it off the command line")
	flags.StringVar(&options.Prompt, "prompt", diagnose.DefaultPrompt, "the `TEXT` of each task")
	flags.StringVar(&options.HarnessID, "harness-id", "", "run the tasks on the harness with this `ID`")
	flags.StringVar(&options.Model, "model", "", "run the tasks on this `MODEL`")
	flags.DurationVar(&options.Timeout, "timeout", diagnose.DefaultTimeout, "cancel a task after this `TIME`")

	return bindConfig(cmd, config.Command{Groups: []config.Group{config.Dialing}}, func(ctx context.Context, cfg *config.Config, args []string) error {
		options.Inputs, options.APIKey = args, resolveAPIKey(options.APIKey)
		return toCommandError(app.RunDiagnose(ctx, cfg, options, cmd.OutOrStdout(), cmd.ErrOrStderr()))
	})
}
