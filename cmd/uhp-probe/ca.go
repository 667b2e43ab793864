package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/uhp-probe/uhp-probe/config"
	"github.com/uhp-probe/uhp-probe/proxy/ca"
)

func init() { commands = append(commands, newCACommand) }

func newCACommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ca",
		Short: "Print the CA certificate and how to trust it",
		Long: `Print the certificate with which the forward proxy signs, and create it if there is none.
The certificate goes to stdout and the instructions to stderr.`,
		Example: "  uhp-probe ca > uhp-probe.pem",
		Args:    cobra.NoArgs,
	}
	settings := config.Command{Groups: []config.Group{config.File, config.State}}
	return bindConfig(cmd, settings, func(_ context.Context, cfg *config.Config, _ []string) error {
		authority, err := ca.Load(cfg.StateDir)
		if err != nil {
			return err
		}
		if _, err := cmd.OutOrStdout().Write(authority.EncodePEM()); err != nil {
			return err
		}
		fmt.Fprint(cmd.ErrOrStderr(), "\n", authority.FormatTrustInstructions("http://"+config.DefaultListen))
		return nil
	})
}
