package redis

import (
	"slices"

	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// A pendingEvaluation is a fact and the history that is being collected for it.
type pendingEvaluation struct {
	fact factstore.Fact
	// history has the local facts, exactly as a standalone process would have them.
	history factstore.History
	// keys are the keys to read from Redis.
	keys []factstore.Key
}

// evaluateFacts evaluates facts in order, each against the facts that all replicas had added by its timestamp.
func (r *factReplicator) evaluateFacts(facts []factstore.Fact) {
	evaluations := make([]pendingEvaluation, 0, len(facts))
	var keys []factstore.Key
	for _, f := range facts {
		if !r.isAfterLastLoss(factstore.GetEarliestTime(f)) {
			r.skipFacts(skipHistoryLost, f)
			continue
		}
		e, primaryKeys := pendingEvaluation{fact: f, history: r.localFacts.Insert(f)}, f.GetMetadata().Keys
		e.keys = append(slices.Clip(primaryKeys), factstore.GetRelatedKeys(f, e.history[:len(primaryKeys)])...)
		evaluations, keys = append(evaluations, e), append(keys, e.keys...)
	}
	remoteFacts := map[factstore.Key][]remoteFact{}
	if r.syncErr = r.readFacts(r.ctx, keys, remoteFacts); r.syncErr == nil && len(remoteFacts) > 0 {
		keys = keys[:0]
		for i := range evaluations {
			keys = append(keys, r.addRelatedKeys(&evaluations[i], remoteFacts)...)
		}
		r.syncErr = r.readFacts(r.ctx, keys, remoteFacts)
	}
	isHistoryComplete := r.syncErr == nil
	for _, e := range evaluations {
		if isHistoryComplete {
			r.evaluateFact(e, remoteFacts)
		} else {
			r.skipFacts(skipUnavailable, e.fact)
		}
	}
}

// addRelatedKeys adds to e the related keys that only remoteFacts reveal, and returns them.
func (r *factReplicator) addRelatedKeys(e *pendingEvaluation, remoteFacts map[factstore.Key][]remoteFact) []factstore.Key {
	metadata, previousKeyCount := e.fact.GetMetadata(), len(e.keys)
	for _, key := range factstore.GetRelatedKeys(e.fact, r.getRemoteHistory(e.fact, metadata.Keys, remoteFacts)) {
		if !slices.Contains(e.keys, key) {
			localFacts := slices.DeleteFunc(slices.Clone(r.localFacts.GetFacts(key, metadata.At)), func(f factstore.Fact) bool { return f.GetMetadata().At.After(metadata.At) })
			e.keys, e.history = append(e.keys, key), append(e.history, localFacts)
		}
	}
	return e.keys[previousKeyCount:]
}

func (r *factReplicator) evaluateFact(e pendingEvaluation, remoteFacts map[factstore.Key][]remoteFact) {
	for _, key := range e.keys {
		if facts := remoteFacts[key]; len(facts) > 0 && facts[0].Fact == nil {
			r.skipFacts(skipUnreadable, e.fact)
			return
		}
	}
	// If two facts have the same timestamp, rules treat the one at the higher history index as later, so local
	// facts go last.
	r.evaluator.Evaluate(e.fact, append(r.getRemoteHistory(e.fact, e.keys, remoteFacts), e.history...), r.isFirstOccurrence)
}

// getRemoteHistory returns the remote facts under keys that may have been added before f. Rules require a history
// without later facts.
func (r *factReplicator) getRemoteHistory(f factstore.Fact, keys []factstore.Key, remoteFacts map[factstore.Key][]remoteFact) (history factstore.History) {
	for _, key := range keys {
		var facts []factstore.Fact
		for _, remote := range remoteFacts[key] {
			if r.isAfterLastLoss(remote.earliestAt) && !remote.minAddedAt.After(f.GetMetadata().At) {
				facts = append(facts, remote.Fact)
			}
		}
		if facts != nil {
			history = append(history, facts)
		}
	}
	return history
}
