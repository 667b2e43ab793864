package main

import (
	"github.com/spf13/cobra"

	"github.com/uhp-probe/uhp-probe/proxy/inject"
)

// addListFaultsFlag adds --list-faults to cmd. With that flag, cmd requires neither arguments nor settings.
func addListFaultsFlag(cmd *cobra.Command) *cobra.Command {
	shouldList := cmd.Flags().Bool("list-faults", false, "explain the faults of --inject and exit")
	validateArgs, run := cmd.Args, cmd.RunE
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if *shouldList {
			return nil
		}
		return validateArgs(cmd, args)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *shouldList {
			return inject.WriteFaultList(cmd.OutOrStdout())
		}
		return run(cmd, args)
	}
	return cmd
}
