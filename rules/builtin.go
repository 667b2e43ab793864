// Package rules assembles the built-in rules. Each family is in the package that is named after its ID prefix.
package rules

import (
	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/rules/apierror"
	"github.com/uhp-probe/uhp-probe/rules/artifact"
	"github.com/uhp-probe/uhp-probe/rules/auth"
	"github.com/uhp-probe/uhp-probe/rules/cancel"
	"github.com/uhp-probe/uhp-probe/rules/client"
	"github.com/uhp-probe/uhp-probe/rules/discovery"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/harness"
	"github.com/uhp-probe/uhp-probe/rules/session"
	"github.com/uhp-probe/uhp-probe/rules/share"
	"github.com/uhp-probe/uhp-probe/rules/stream"
	"github.com/uhp-probe/uhp-probe/rules/task"
	"github.com/uhp-probe/uhp-probe/rules/transport"
	"github.com/uhp-probe/uhp-probe/rules/version"
)

//go:generate go test -run Golden . -update

// Builtin is every built-in rule, in display order.
var Builtin = engine.MergeRuleSets(
	facts.Collectors,
	stream.Rules,
	cancel.Rules,
	artifact.Rules,
	apierror.Rules,
	version.Rules,
	auth.Rules,
	task.Rules,
	session.Rules,
	discovery.Rules,
	harness.Rules,
	share.Rules,
	transport.Rules,
	client.Rules,
)

// Catalog is the metadata of Builtin.
var Catalog = Builtin.GetCatalog()

// NewEngine returns an engine for Builtin and additional. It panics if they are not valid, which is a programming error.
func NewEngine(config engine.Config, sink finding.Sink, additional ...engine.RuleSet) *engine.Engine {
	e, err := engine.New(config, engine.MergeRuleSets(append([]engine.RuleSet{Builtin}, additional...)...), sink)
	if err != nil {
		panic(err)
	}
	return e
}
