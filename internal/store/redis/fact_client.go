package redis

import (
	"context"
	_ "embed"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

const (
	factPrefix = keyPrefix + "facts:"
	membersKey = keyPrefix + "replicas"
	// maxKeys limits the fact keys in Redis, over all replicas.
	maxKeys = 1 << 17
	// maxBatchSize limits the facts or keys of one script call, which blocks every other Redis client.
	maxBatchSize = 512
	// leaseDuration is how long the group waits for a replica that has stopped writing without leaving.
	leaseDuration = 30 * time.Second
	// reconnectDelay is how long the other replicas may need to reconnect after a Redis restart.
	reconnectDelay = 2 * time.Second
)

var (
	//go:embed facts.lua
	writeFactsSource string
	writeFactsScript = redis.NewScript(writeFactsSource)

	// readFactsScript returns pairs of a key's index and a fact that another replica wrote under that key.
	readFactsScript = redis.NewScript(`
		local prefix, replicaID, hexKeys, result = ARGV[1], ARGV[2], ARGV[3], {}
		for offset = 1, #hexKeys, 16 do
			local hash = redis.call('HGETALL', prefix .. hexKeys:sub(offset, offset + 15))
			for i = 1, #hash, 2 do
				if hash[i] ~= 'order' and hash[i + 1]:sub(1, #replicaID) ~= replicaID then
					result[#result + 1] = (offset - 1) / 16
					result[#result + 1] = hash[i + 1]
				end
			end
		end
		return result`)
)

// factClient reads and writes facts in Redis. A stored fact is the writer's id, its clock offset, its clock
// uncertainty and the encoded fact, separated by spaces.
type factClient struct {
	redis *redis.Client
	id    string
	codec *factstore.Codec
	clock clockSync
	lease time.Duration
	// ackedWatermark is the last watermark of this replica that Redis has acknowledged.
	ackedWatermark int64
}

// groupState is the state of all replicas, in Unix milliseconds on the Redis clock.
type groupState struct {
	// watermark is the time up to which every replica has written.
	watermark int64
	// lostUntil is the latest time at which a fact may have been lost.
	lostUntil int64
}

func appendHexKey(b []byte, key factstore.Key) []byte {
	var raw [8]byte
	binary.BigEndian.PutUint64(raw[:], uint64(key))
	return hex.AppendEncode(b, raw[:])
}

func formatKey(key factstore.Key) string { return string(appendHexKey(nil, key)) }

// writeFacts stores facts and advances this replica's watermark. A non-zero lostUntil records that facts were lost
// up to that time.
func (c *factClient) writeFacts(ctx context.Context, facts []factstore.Fact, watermark time.Time, lostUntil int64) (groupState, error) {
	for len(facts) > maxBatchSize {
		// The first call must add the replica to membersKey, with a watermark that does not yet cover these facts.
		partialWatermark := max(c.ackedWatermark, c.clock.toRedisMillis(watermark.Add(-peerTimeout)))
		if _, err := c.writeBatch(ctx, facts[:maxBatchSize], partialWatermark, lostUntil); err != nil {
			return groupState{}, err
		}
		facts = facts[maxBatchSize:]
	}
	return c.writeBatch(ctx, facts, c.clock.toRedisMillis(watermark.Add(-c.clock.uncertainty)), lostUntil)
}

func (c *factClient) writeBatch(ctx context.Context, facts []factstore.Fact, watermark, lostUntil int64) (groupState, error) {
	args := append(make([]any, 0, 11+2*len(facts)), factPrefix, c.id, c.clock.toRedisMillis(c.clock.getLocalTime()), watermark, c.ackedWatermark, lostUntil,
		c.lease.Milliseconds(), reconnectDelay.Milliseconds(), factstore.MaxAge.Milliseconds(), factstore.MaxFactsPerKey, maxKeys)
	header := fmt.Appendf(nil, "%s %d %d ", c.id, c.clock.offset, c.clock.uncertainty)
	const typicalFactSize = 640
	buffer := make([]byte, 0, typicalFactSize*len(facts))
	for _, f := range facts {
		start := len(buffer)
		buffer = appendHexKey(buffer, f.GetMetadata().DedupKey)
		for _, key := range f.GetMetadata().Keys {
			buffer = appendHexKey(buffer, key)
		}
		keysEnd := len(buffer)
		encoded, err := c.codec.Encode(f)
		if err != nil {
			return groupState{}, err
		}
		buffer = append(append(buffer, header...), encoded...)
		args = append(args, buffer[start:keysEnd], buffer[keysEnd:])
	}
	state, err := writeFactsScript.Run(ctx, c.redis, []string{membersKey, keyPrefix + "hole", keyPrefix + "index"}, args...).Int64Slice()
	if err != nil {
		return groupState{}, err
	}
	c.ackedWatermark = watermark
	return groupState{watermark: state[0], lostUntil: state[1]}, nil
}

// remoteFact is a fact of another replica, converted to the local clock.
type remoteFact struct {
	factstore.Fact
	// earliestAt is the earliest timestamp in the fact. minAddedAt is the earliest time at which it can have been
	// added.
	earliestAt, minAddedAt time.Time
}

// readFacts sets factsByKey to the remote facts under keys, oldest first. An unreadable fact has a nil Fact and
// sorts first.
func (c *factClient) readFacts(ctx context.Context, keys []factstore.Key, factsByKey map[factstore.Key][]remoteFact) error {
	slices.Sort(keys)
	for batch := range slices.Chunk(slices.Compact(keys), maxBatchSize) {
		var hexKeys []byte
		for _, key := range batch {
			hexKeys = appendHexKey(hexKeys, key)
			delete(factsByKey, key)
		}
		pairs, err := readFactsScript.Run(ctx, c.redis, nil, factPrefix, c.id, hexKeys).Slice()
		if err != nil {
			return err
		}
		for pair := range slices.Chunk(pairs, 2) {
			key := batch[pair[0].(int64)]
			factsByKey[key] = append(factsByKey[key], c.decodeFact(pair[1].(string)))
		}
		for _, key := range batch {
			slices.SortStableFunc(factsByKey[key], func(a, b remoteFact) int { return a.minAddedAt.Compare(b.minAddedAt) })
		}
	}
	return nil
}

func (c *factClient) decodeFact(stored string) remoteFact {
	parts := strings.SplitN(stored, " ", 4)
	if len(parts) < 4 {
		return remoteFact{}
	}
	offset, offsetErr := strconv.ParseInt(parts[1], 10, 64)
	writerUncertainty, uncertaintyErr := strconv.ParseInt(parts[2], 10, 64)
	f, err := c.codec.Decode([]byte(parts[3]))
	if offsetErr != nil || uncertaintyErr != nil || err != nil {
		return remoteFact{}
	}
	uncertainty := time.Duration(writerUncertainty) + c.clock.uncertainty
	factstore.ShiftTimes(f, time.Duration(offset)-c.clock.offset, uncertainty)
	return remoteFact{Fact: f, earliestAt: factstore.GetEarliestTime(f), minAddedAt: f.GetMetadata().At.Add(-2 * uncertainty)}
}

// claimFinding reports whether this replica is the first to report findingKey.
func (c *factClient) claimFinding(ctx context.Context, findingKey factstore.Key) (bool, error) {
	const dedupTTL = time.Hour
	return c.redis.SetNX(ctx, keyPrefix+"found:"+formatKey(findingKey), c.id, dedupTTL).Result()
}
