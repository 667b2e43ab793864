package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/uhp-probe/uhp-probe/config"
	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/output/console"
	"github.com/uhp-probe/uhp-probe/rules"
)

func init() { commands = append(commands, newRulesCommand) }

func newRulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "rules [ID]",
		Short:             "List the rules, or explain one",
		Example:           "  uhp-probe rules stream-buffered",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeRule,
	}
	asJSON := cmd.Flags().Bool("json", false, "print an array of objects")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		selected := rules.Catalog
		if len(args) == 1 {
			id, err := config.ParseRuleID(rules.Catalog, args[0])
			if err != nil {
				return err
			}
			selected = finding.Catalog{rules.Catalog.FindRule(id)}
		}
		switch {
		case *asJSON:
			return console.WriteRulesJSON(cmd.OutOrStdout(), selected)
		case len(args) == 1:
			return console.ExplainRule(cmd.OutOrStdout(), selected[0])
		}
		return console.ListRules(cmd.OutOrStdout(), selected)
	}
	return cmd
}

func completeRule(_ *cobra.Command, _ []string, prefix string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, r := range rules.Catalog {
		if strings.HasPrefix(r.ID, prefix) {
			ids = append(ids, cobra.CompletionWithDesc(r.ID, r.Title))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
