package redis

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/redis/go-redis/v9"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/platform/lrucache"
	"github.com/uhp-probe/uhp-probe/internal/store"
	"github.com/uhp-probe/uhp-probe/internal/store/codec"
)

// Peers reads the findings and evidence of the other replicas on demand.
type Peers struct {
	redis       *redis.Client
	replicaName string

	mu        sync.Mutex
	fetchedAt time.Time
	// cursor is the ID of the last stream entry read. lastNumbers has the last sharedFinding.Number of each
	// replica.
	cursor      string
	lastNumbers *lru.Cache[string, uint64]
}

func newPeers(client *redis.Client, replicaName string) *Peers {
	return &Peers{redis: client, replicaName: replicaName, cursor: "0", lastNumbers: lrucache.New[string, uint64](16 * maxReports)}
}

// PollFindings calls onFinding for each finding that is new since the last call. missed counts the findings of the same
// replica that are missing directly before f.
func (p *Peers) PollFindings(onFinding func(f *finding.Finding, missed uint64)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.fetchedAt) < syncInterval {
		return
	}
	defer func() { p.fetchedAt = time.Now() }()
	ctx, cancel := context.WithTimeout(context.Background(), queryTimeout)
	defer cancel()
	for hasMore := true; hasMore; {
		// After an error, the next call resumes at cursor.
		entries := p.redis.XRangeN(ctx, findingsKey, "("+p.cursor, "+", maxBatchSize).Val()
		for _, entry := range entries {
			p.cursor = entry.ID
			s, ok := parseFinding(entry, p.replicaName)
			if lastNumber, _ := p.lastNumbers.Get(s.Replica); ok && s.Number > lastNumber {
				p.lastNumbers.Add(s.Replica, s.Number)
				onFinding(appendReplicaName(s.Replica, &s.Finding), s.Number-lastNumber-1)
			}
		}
		hasMore = len(entries) == maxBatchSize
	}
}

// GetExchange returns an exchange that a finding references, or store.ErrNotFound.
func (p *Peers) GetExchange(ctx context.Context, id string) (store.Exchange, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	var s sharedExchange
	if json.Unmarshal([]byte(p.redis.HGet(ctx, evidenceKey, id).Val()), &s) == nil {
		if x, err := codec.DecodeExchange(s.Record, true); err == nil {
			for _, f := range s.Findings {
				appendReplicaName(s.Replica, f)
			}
			return store.Exchange{Exchange: x, IsStream: x.Timeline != nil, Findings: s.Findings, Replica: s.Replica}, nil
		}
	}
	return store.Exchange{}, fmt.Errorf("%w on this replica or in Redis", store.ErrNotFound)
}

// GetStream returns the stream of a response that a finding references, or store.ErrNotFound.
func (p *Peers) GetStream(ctx context.Context, responseID string) (store.Exchange, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	return p.GetExchange(ctx, p.redis.HGet(ctx, evidenceKey, formatTaskField(responseID)).Val())
}

func appendReplicaName(replica string, f *finding.Finding) *finding.Finding {
	f.Summary += " Seen on replica " + replica + "."
	return f
}
