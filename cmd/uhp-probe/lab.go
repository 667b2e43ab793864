package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/uhp-probe/uhp-probe/internal/app"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

func init() { commands = append(commands, newLabCommand) }

func newLabCommand() *cobra.Command {
	var (
		options          mockserver.Options
		address          string
		list, watchStdin bool
	)
	cmd := &cobra.Command{
		Use:     "lab",
		Short:   "Run a mock UHP server, healthy or with chosen faults",
		Example: "  uhp-probe lab --listen 127.0.0.1:9000 --fault stream-buffered",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if list {
				return listFaults(cmd.OutOrStdout())
			}
			ctx, stop := app.WithInterrupt(cmd.Context())
			defer stop()
			if watchStdin {
				ctx = cancelOnEOF(ctx, cmd.InOrStdin())
			}
			return app.RunLab(ctx, address, options, cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&address, "listen", "127.0.0.1:8786", "the mock server's `ADDRESS`; port 0 picks a free one")
	flags.StringVar(&options.Token, "token", mockserver.DefaultToken, "the bearer `TOKEN` to accept")
	flags.StringVar(&options.SecondToken, "second-token", "", "the `TOKEN` of a second principal, with objects of its own")
	flags.StringSliceVar(&options.Faults, "fault", nil, "enable the fault of this `NAME` (repeatable)")
	flags.DurationVar(&options.TaskDuration, "task-duration", mockserver.DefaultTaskDuration, "the `TIME` that an ordinary task takes")
	flags.DurationVar(&options.KeepAlive, "keep-alive", mockserver.DefaultKeepAlive, "send a comment after this `TIME` of silence")
	flags.StringVar(&options.Version, "protocol-version", mockserver.DefaultVersion, "the default protocol `VERSION`")
	flags.BoolVar(&list, "list-faults", false, "list the faults and exit")
	flags.BoolVar(&watchStdin, "exit-on-stdin-close", false, "exit when standard input is closed")
	_ = cmd.RegisterFlagCompletionFunc("fault", completeFault) // the flag exists
	return cmd
}

func cancelOnEOF(parent context.Context, stdin io.Reader) context.Context {
	ctx, cancel := context.WithCancel(parent)
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, stdin) // a read error counts as a close
	}()
	return ctx
}

func listFaults(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, f := range mockserver.ListFaults() {
		fmt.Fprintf(table, "%s\t%s\n", f.Name, f.Description)
	}
	return table.Flush()
}

func completeFault(_ *cobra.Command, _ []string, prefix string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, f := range mockserver.ListFaults() {
		if strings.HasPrefix(f.Name, prefix) {
			names = append(names, cobra.CompletionWithDesc(f.Name, f.Description))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
