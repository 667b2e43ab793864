package sqlite

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/store/codec"
)

// blockSize is the uncompressed size at which a block is full: about a thousand exchanges without timelines.
const blockSize = 192 << 10

// A block is a sequence of successes, with a time range and keys that let a search skip it without decompressing
// it.
type block struct {
	// minStart and maxEnd are Unix nanoseconds.
	minStart, maxEnd int64
	// keys has a hashKey for each exchange ID and response ID, and for each route with or without a stream.
	keys    []byte
	records []byte
	// routeKeys deduplicates the route keys in keys.
	routeKeys []hashKey
}

// A hashKey is a 32-bit hash. A collision only costs one unnecessary decompression.
type hashKey uint32

const keySize = 4

func newHashKey(text string) hashKey { return hashKey(xxhash.Sum64String(text)) }

// newStreamKey returns the key of a stream on route, or of any stream if route is empty.
func newStreamKey(route string) hashKey { return ^newHashKey(route) }

func (k hashKey) appendTo(b []byte) []byte { return binary.LittleEndian.AppendUint32(b, uint32(k)) }

var blockPool = sync.Pool{New: func() any { return new(block) }}

func newBlock() *block {
	b := blockPool.Get().(*block)
	*b = block{minStart: math.MaxInt64, maxEnd: math.MinInt64, keys: b.keys[:0], records: b.records[:0], routeKeys: b.routeKeys[:0]}
	return b
}

func (b *block) isFull() bool { return len(b.records) >= blockSize }

func (b *block) addExchange(x *finding.Exchange) {
	start := x.Start.UnixNano()
	b.minStart, b.maxEnd = min(b.minStart, start), max(b.maxEnd, start+int64(max(0, x.Duration)))
	b.records = codec.AppendRecord(b.records, x)
	b.keys = newHashKey(x.ID).appendTo(b.keys)
	if x.ResponseID != "" {
		b.keys = newHashKey(x.ResponseID).appendTo(b.keys)
	}
	b.addRouteKey(newHashKey(x.Route))
	if x.Timeline != nil {
		b.addRouteKey(newStreamKey(x.Route))
		b.addRouteKey(newStreamKey(""))
	}
}

func (b *block) addRouteKey(k hashKey) {
	if !slices.Contains(b.routeKeys, k) {
		b.routeKeys, b.keys = append(b.routeKeys, k), k.appendTo(b.keys)
	}
}
