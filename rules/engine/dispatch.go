package engine

import (
	"reflect"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/logging"
)

// boundHook is the callback of a hook and the rule that it belongs to.
type boundHook struct {
	run  func(*Check, *Exchange)
	rule *ruleState
}

// dispatchTable indexes the hooks by phase and operation, by event role, and by fact type.
type dispatchTable struct {
	byRoute [phaseCount][uhp.OpCount][]boundHook
	byRole  [uhp.RoleCount][]boundHook
	byFact  map[reflect.Type][]boundHook
}

func (d *dispatchTable) addHooks(hooks []Hook, rule *ruleState) {
	for _, h := range hooks {
		d.addHook(h, rule)
	}
}

func (d *dispatchTable) addHook(h Hook, rule *ruleState) {
	bound := boundHook{h.run, rule}
	switch h.phase {
	case phaseFact:
		d.byFact[h.factType] = append(d.byFact[h.factType], bound)
	case phaseEvent:
		for _, role := range defaultToRange(h.roles, uhp.RoleUnknown, uhp.RoleCount) {
			d.byRole[role] = append(d.byRole[role], bound)
		}
	default:
		for _, op := range defaultToRange(h.ops, uhp.UnknownRoute, uhp.OpCount) {
			d.byRoute[h.phase][op] = append(d.byRoute[h.phase][op], bound)
		}
	}
}

func defaultToRange[T ~uint8](selected []T, first, end T) []T {
	if len(selected) > 0 {
		return selected
	}
	var all []T
	for v := first; v < end; v++ {
		all = append(all, v)
	}
	return all
}

// runHooks calls each hook. A panic counts as an error of that hook's rule, and the remaining hooks still
// run.
func (c *Check) runHooks(hooks []boundHook) {
	for len(hooks) > 0 {
		hooks = hooks[c.runUntilPanic(hooks):]
	}
}

func (c *Check) runUntilPanic(hooks []boundHook) (runCount int) {
	defer func() {
		if value := recover(); value != nil {
			c.recordPanic(value)
		}
	}()
	for _, h := range hooks {
		c.rule = h.rule
		runCount++
		h.run(c, c.exchange)
	}
	return runCount
}

func (c *Check) recordPanic(value any) {
	config := &c.engine.config
	config.Losses.Add("rule-panic", 1)
	if c.rule.panicCount.Add(1) == 1 && config.Logf != nil {
		config.Logf("rule %s panicked, which is a bug in uhp-probe: %s", c.rule.ID, logging.DescribePanic(value))
	}
}

func (x *Exchange) runPhase(p phase) {
	x.check.runHooks(x.engine.dispatch.byRoute[p][x.Route.Op])
}
