package memlimit

import (
	"cmp"
	"sync/atomic"
)

const (
	// MaxBodySize limits the decoded size of one event or body. A larger one is forwarded, but not inspected.
	MaxBodySize = 32 << 20
	// DefaultTotalSize is Budgets.Inspection in a process without a memory limit.
	DefaultTotalSize = 512 << 20
	// MinProcessLimit is the lowest memory limit in which the fixed costs and the budgets fit.
	MinProcessLimit = 64 << 20

	// fullSizeLimit is the process limit from which queues and stores have their full size. Together they then take
	// about half of it, which leaves a quarter for inspection and a quarter for connections and garbage.
	fullSizeLimit = 1 << 30
)

// Budgets holds every size that depends on the memory limit of the process.
type Budgets struct {
	// Inspection limits the bytes that all open exchanges retain, and PooledSlice the capacity of a reused slice.
	Inspection, PooledSlice int
	// Replay limits the request bytes that are retained to retry HTTP/2 streams.
	Replay int
	// The recorder's limits in bytes: for queued observations, pending lines, and the codecs of compressed bodies.
	RecorderQueue, RecorderLines, RecorderCodecs int
	// RecentTimelineEntries limits one class of streams in the store of recent exchanges.
	RecentTimelineEntries int
	// The limits of one batch of the history: blocks of exchanges, and timeline entries of each outcome.
	HistoryBlocks, HistoryTimelineEntries int
	// Facts limits the fact store.
	Facts int

	scaledLimit int64
}

// DeriveBudgets returns the budgets for a process limit in bytes. Zero means that there is no limit.
func DeriveBudgets(processLimit int64) Budgets {
	processLimit = max(cmp.Or(processLimit, 4*DefaultTotalSize), MinProcessLimit)
	b := Budgets{scaledLimit: min(processLimit, fullSizeLimit)}
	b.Inspection = int(processLimit / 4)
	// Pooled slices are not reserved from any Limiter, and survive one garbage collection.
	b.PooledSlice = min(b.Inspection/32, 16<<20)
	b.RecorderQueue, b.RecorderLines, b.RecorderCodecs = b.ScaleSize(32<<20), b.ScaleSize(16<<20), b.ScaleSize(128<<20)
	b.Replay = b.ScaleSize(64 << 20)
	b.RecentTimelineEntries = b.ScaleSize(1 << 20)
	b.HistoryBlocks, b.HistoryTimelineEntries = b.ScaleSize(64), b.ScaleSize(2<<20)
	b.Facts = b.ScaleSize(1 << 17)
	return b
}

// ScaleSize returns fullSize, reduced in proportion to a process limit below 1 GiB. The result is at least 1.
func (b *Budgets) ScaleSize(fullSize int) int {
	return int(max(1, int64(fullSize)*b.scaledLimit/fullSizeLimit))
}

// Like the garbage collector's limit, the budgets belong to the process.
var currentBudgets atomic.Pointer[Budgets]

func init() { SetProcessLimit(0) }

// SetProcessLimit derives the result of GetBudgets from limit. Call it before any component starts.
func SetProcessLimit(limit int64) { currentBudgets.Store(new(DeriveBudgets(limit))) }

// GetBudgets returns the budgets of this process, which the caller must not modify.
func GetBudgets() *Budgets { return currentBudgets.Load() }
