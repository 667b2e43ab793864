package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/uhp-probe/uhp-probe/config"
	"github.com/uhp-probe/uhp-probe/internal/app"
)

func init() { commands = append(commands, newExecCommand) }

func newExecCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "exec [flags] -- COMMAND [ARG...]",
		Short: "Evaluate the traffic of one command",
		Long: `Start the proxy on a free port and run COMMAND with UHP_BASE_URL and the usual
proxy and CA variables set. If the command fails, uhp-probe exits with its status.`,
		Example: `  uhp-probe exec --upstream http://localhost:8080 --report uhp.xml -- pytest`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("exec needs a command to run, as in: uhp-probe exec --upstream URL -- npm test")
			}
			return nil
		},
	}
	// Flags after the name of COMMAND belong to it.
	cmd.Flags().SetInterspersed(false)
	return addListFaultsFlag(bindConfig(cmd, config.Exec, func(_ context.Context, cfg *config.Config, argv []string) error {
		return exitStatus(app.RunExec(cfg, argv, cmd.ErrOrStderr()))
	}))
}
