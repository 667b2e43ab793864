package redis

import (
	"context"
	"math"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/platform/lrucache"
	"github.com/uhp-probe/uhp-probe/internal/store"
	"github.com/uhp-probe/uhp-probe/internal/store/codec"
	"github.com/uhp-probe/uhp-probe/internal/store/memory"
)

const (
	// maxEvidenceBytesPerRound limits the evidence that one publishFindings call writes. Examples are exempt.
	maxEvidenceBytesPerRound = 2 << 20
	maxReferences            = 4096
)

// sharedExchange is a value in the hash evidenceKey.
type sharedExchange struct {
	Replica  string             `json:"replica"`
	Findings []*finding.Finding `json:"findings"`
	Record   []byte             `json:"record"`
}

// formatTaskField returns the field of evidenceKey that maps responseID to the exchange ID of its stream.
func formatTaskField(responseID string) string { return "task " + responseID }

// evidenceSelector selects the local exchanges that the findings of any replica reference: the exchange of the
// finding, and the stream of its task.
type evidenceSelector struct {
	replicaName string
	localStore  *memory.Store
	// references maps an exchange ID or task field to whether an example references it.
	references *lru.Cache[string, bool]
	// newReferences has the references added in the current round. storeVersion is the version of localStore at
	// the last successful round.
	newReferences map[string]bool
	storeVersion  uint64
}

func newEvidenceSelector(replicaName string, localStore *memory.Store) *evidenceSelector {
	return &evidenceSelector{replicaName: replicaName, localStore: localStore, references: lrucache.New[string, bool](maxReferences), newReferences: map[string]bool{}}
}

func (e *evidenceSelector) addReferences(s sharedFinding) {
	fields := []string{s.Finding.Evidence.Exchange}
	if id := s.Finding.Evidence.ResponseID; id != "" {
		fields = append(fields, formatTaskField(id))
	}
	for _, field := range fields {
		wasExample, _ := e.references.Get(field)
		e.references.Add(field, wasExample || s.IsExample)
		e.newReferences[field] = true
	}
}

// collectEvidence returns the findings.lua arguments for each exchange that is newly referenced, or is referenced
// and has just ended.
func (e *evidenceSelector) collectEvidence() (args []any, version uint64) {
	if e.references.Len() == 0 {
		return nil, e.storeVersion
	}
	all := store.Query{Limit: math.MaxInt}
	candidates, version := e.localStore.ListChanged(all, e.storeVersion)
	candidates = slices.DeleteFunc(candidates, func(x store.Exchange) bool { return x.Ending == "" })
	if len(e.newReferences) > 0 {
		retained, _ := e.localStore.ListExchanges(context.Background(), all) // the memory store returns no errors
		candidates = append(candidates, slices.DeleteFunc(retained, func(x store.Exchange) bool {
			return !e.newReferences[x.ID] && (!x.IsStream || !e.newReferences[formatTaskField(x.ResponseID)])
		})...)
	}
	size, isCollected := 0, map[string]bool{}
	for _, x := range candidates {
		isExample, isReferenced := e.references.Peek(x.ID)
		isTaskExample, isTaskReferenced := e.references.Peek(formatTaskField(x.ResponseID))
		if isTaskReferenced = isTaskReferenced && x.IsStream; isTaskReferenced {
			isExample, isReferenced = isExample || isTaskExample, true
		}
		if !isReferenced || isCollected[x.ID] || !isExample && size >= maxEvidenceBytesPerRound {
			continue
		}
		data := encodeJSON(sharedExchange{e.replicaName, x.Findings, codec.EncodeExchange(x.Exchange)})
		args, size, isCollected[x.ID] = append(args, x.ID, isExample, data), size+len(data), true
		if isTaskReferenced {
			args = append(args, formatTaskField(x.ResponseID), isExample, x.ID)
		}
	}
	return args, version
}
