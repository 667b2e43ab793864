package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/uhp-probe/uhp-probe/internal/app"
)

func init() { commands = append(commands, newShowCommand) }

func newShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show FILE [EXCHANGE]",
		Short: "List the exchanges of a recording, or print one",
		Long: `List the exchanges of a recording, a HAR file or a fixture, or print one with its headers,
decoded bodies and timed events. Credentials are hidden; prompts and output are not.

EXCHANGE is the id in a finding, from a replay or from the run that wrote the recording.`,
		Example: `  uhp-probe show incident.jsonl
  uhp-probe show incident.jsonl k3f7qa-17
  uhp-probe show incident.jsonl --har > incident.har`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 || len(args) > 2 || args[len(args)-1] == "" {
				return errors.New("show needs a file and at most one exchange id, as in: uhp-probe show incident.jsonl k3f7qa-17")
			}
			return nil
		},
	}
	asHAR := cmd.Flags().Bool("har", false, "write the exchange, or all of them, as a HAR file")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		id := ""
		if len(args) == 2 {
			id = args[1]
		}
		return app.ShowExchanges(cmd.Context(), args[0], id, *asHAR, cmd.OutOrStdout(), cmd.ErrOrStderr())
	}
	return cmd
}
