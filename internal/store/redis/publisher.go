package redis

import (
	"context"
	_ "embed"
	"encoding/json/v2"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/platform/outfile"
	"github.com/uhp-probe/uhp-probe/internal/store/memory"
)

const (
	findingsKey = keyPrefix + "findings"
	evidenceKey = keyPrefix + "evidence"

	findingsInterval = 500 * time.Millisecond
	// One round writes at most maxFindingsPerRound repeated findings, and reads the latest maxPeerFindingsPerRound
	// entries for the exchanges that they reference.
	maxFindingsPerRound     = 1024
	maxPeerFindingsPerRound = 128
	// examplesPerKey is the number of evidence entries of an aggregated finding that are never replaced.
	examplesPerKey = report.MaxEvidence - 1
	// maxEvidenceBytes limits the evidence in Redis, over all replicas.
	maxEvidenceBytes = 64 << 20
	exampleTTL       = 7 * 24 * time.Hour
	lossFindingFlood = "redis-finding-flood"
)

var (
	//go:embed findings.lua
	findingsSource string
	findingsScript = redis.NewScript(findingsSource)
)

// sharedFinding is an entry of the Redis stream findingsKey.
type sharedFinding struct {
	Replica string `json:"replica"`
	// Number is the replica's sequence number, from 1, by which a reader detects duplicates and gaps.
	Number  uint64          `json:"number"`
	Finding finding.Finding `json:"finding"`
	// IsExample is set if the replica's report links to this finding permanently.
	IsExample bool `json:"example"`
}

// parseFinding returns false if entry is corrupt or was written by localName.
func parseFinding(entry redis.XMessage, localName string) (s sharedFinding, ok bool) {
	text, _ := entry.Values["finding"].(string)
	err := json.Unmarshal([]byte(text), &s)
	return s, err == nil && s.Replica != localName
}

// publisher reads the local findings log and writes the findings and their evidence to Redis.
type publisher struct {
	redis    *redis.Client
	options  Options
	selector *evidenceSelector
	// publishedCount counts the local findings that Redis has acknowledged. cursor is the ID of the last stream
	// entry read.
	publishedCount uint64
	cursor         string
}

func newPublisher(client *redis.Client, o Options) *publisher {
	return &publisher{redis: client, options: o, selector: newEvidenceSelector(o.Name, o.LocalStore), cursor: "0"}
}

// publishFindings runs one round. It ignores errors: the next round retries, and the sync cycle logs the failure.
func (p *publisher) publishFindings() {
	ctx, receiptKey, pipeline := context.Background(), keyPrefix+"published:"+p.options.Name, p.redis.Pipeline()
	receiptExists, newEntries := pipeline.Exists(ctx, receiptKey), pipeline.XRevRangeN(ctx, findingsKey, "+", "("+p.cursor, maxPeerFindingsPerRound)
	if _, err := pipeline.Exec(ctx); err != nil {
		return
	}
	latest, from := newEntries.Val(), p.publishedCount
	if receiptExists.Val() == 0 {
		from = 0 // Redis lost its data, and the report still links to these findings
	}
	defer clear(p.selector.newReferences)
	for _, entry := range latest {
		if s, ok := parseFinding(entry, p.options.Name); ok {
			p.selector.addReferences(s)
			if s.Finding.Supersedes != "" && p.options.OnSuperseding != nil {
				p.options.OnSuperseding(&s.Finding)
			}
		}
	}
	localFindings, _, totalCount := p.options.LocalStore.ListFindingsAfter(from, memory.FindingsLogSize)
	var findings []any
	droppedCount := int(totalCount - p.publishedCount)
	for _, s := range p.selectFindings(localFindings, totalCount) {
		p.selector.addReferences(s)
		findings = append(findings, encodeJSON(s))
		if s.Number > p.publishedCount {
			droppedCount--
		}
	}
	evidence, version := p.selector.collectEvidence()
	if len(findings)+len(evidence) > 0 {
		settings := []any{memory.FindingsLogSize, maxEvidenceBytes, reportTTL.Milliseconds(), exampleTTL.Milliseconds(), len(findings)}
		keys := []string{findingsKey, evidenceKey, evidenceKey + ":expiries", receiptKey}
		if findingsScript.Run(ctx, p.redis, keys, slices.Concat(settings, findings, evidence)...).Err() != nil {
			return
		}
	}
	p.options.Losses.Add(lossFindingFlood, droppedCount)
	p.publishedCount, p.selector.storeVersion = totalCount, version
	if len(latest) > 0 {
		p.cursor = latest[0].ID
	}
}

// selectFindings returns the examples, the retractions, the first finding of each key, and the latest findings,
// whose numbers show readers a gap immediately.
func (p *publisher) selectFindings(findings []*finding.Finding, lastNumber uint64) (selected []sharedFinding) {
	if len(findings) == 0 {
		return nil
	}
	examples, seenKeys := map[string]bool{}, map[finding.Key]bool{}
	for _, aggregate := range p.options.GetReport().Findings {
		for _, e := range aggregate.Evidence[:min(len(aggregate.Evidence), examplesPerKey)] {
			examples[e.Exchange] = true
		}
	}
	for i, f := range findings {
		laterCount, isExample := len(findings)-1-i, examples[f.Evidence.Exchange]
		if isExample || f.IsRetracted || !seenKeys[f.GetKey()] || laterCount < maxFindingsPerRound {
			selected = append(selected, sharedFinding{p.options.Name, lastNumber - uint64(laterCount), *f, isExample})
		}
		seenKeys[f.GetKey()] = true
	}
	return selected
}

func encodeJSON(value any) []byte {
	data, _ := json.Marshal(value, outfile.JSONOptions) // readers skip what they cannot parse
	return data
}
