package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/uhp-probe/uhp-probe/config"
	"github.com/uhp-probe/uhp-probe/internal/app"
	"github.com/uhp-probe/uhp-probe/internal/output/tail"
	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
	"github.com/uhp-probe/uhp-probe/rules"
)

func init() { commands = append(commands, newTailCommand) }

func newTailCommand() *cobra.Command {
	var options tail.Options
	var caFile string
	cmd := &cobra.Command{
		Use:   "tail [ADDRESS]",
		Short: "Follow a running proxy's findings",
		Long: `Print the findings of a running proxy, and then each new one. ADDRESS is its admin
listener, as a URL or a host and port. The token, if any, is in UHP_PROBE_ADMIN_TOKEN.`,
		Example: "  uhp-probe tail --rule 'stream-*' --severity violation --json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(args) == 1 {
				options.Admin = args[0]
			}
			if caFile != "" {
				if options.TLS, err = upstream.LoadTLSConfig(caFile, "", ""); err != nil {
					return err
				}
			}
			options.Token, options.Out, options.Notices = os.Getenv("UHP_PROBE_ADMIN_TOKEN"), cmd.OutOrStdout(), cmd.ErrOrStderr()
			options.Catalog = rules.Catalog
			ctx, stop := app.WithInterrupt(cmd.Context())
			defer stop()
			return tail.Run(ctx, options)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Admin, "admin", cmp.Or(os.Getenv("UHP_PROBE_ADMIN"), config.DefaultAdmin), "the proxy's admin `ADDRESS`")
	flags.StringVar(&caFile, "admin-ca", "", "use TLS, and also trust the CAs in this PEM `FILE`")
	flags.StringSliceVar(&options.Rules, "rule", nil, "show only this rule `ID` or pattern (repeatable)")
	flags.StringVar((*string)(&options.Severity), "severity", "", "show only this `SEVERITY` and above: warning or violation")
	flags.StringVar(&options.Route, "route", "", "show only routes that contain this `TEXT`")
	flags.BoolVar(&options.JSON, "json", false, "print each finding as a line of JSON")
	_ = cmd.RegisterFlagCompletionFunc("rule", completeRule) // the flag exists
	return cmd
}
