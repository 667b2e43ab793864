package engine

import (
	"reflect"

	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// StoreFact adds f to the fact store, with this exchange as its source. By default f covers the time from the
// start of the request until now, and duplicates no fact of another exchange.
func (x *Exchange) StoreFact(f factstore.Fact) {
	metadata := f.GetMetadata()
	metadata.Source, metadata.At = x.Source, x.Now
	if metadata.Since.IsZero() {
		metadata.Since = x.Request.Start
	}
	if metadata.DedupKey == 0 {
		metadata.DedupKey = factstore.NewKey(x.Source.Exchange, reflect.TypeOf(f).String())
	}
	if x.Request.IsDurationUnknown {
		factEvaluator{x.engine}.Skip(f, "the source does not record when each response arrived")
		return
	}
	x.engine.config.Store.Add(f)
}

// factEvaluator implements factstore.Evaluator.
type factEvaluator struct{ engine *Engine }

func (v factEvaluator) Evaluate(f factstore.Fact, history factstore.History, claim func(factstore.Key) bool) {
	for _, filter := range v.engine.historyFilters {
		history = filter(f, history)
	}
	c := &Check{engine: v.engine, fact: f, history: history, claim: claim}
	c.runHooks(v.engine.dispatch.byFact[reflect.TypeOf(f)])
}

func (v factEvaluator) Skip(f factstore.Fact, reason string) {
	c := &Check{engine: v.engine, fact: f}
	for _, h := range v.engine.dispatch.byFact[reflect.TypeOf(f)] {
		if c.rule = h.rule; c.rule != &v.engine.collectors {
			c.MarkUnverified(reason)
		}
	}
}
