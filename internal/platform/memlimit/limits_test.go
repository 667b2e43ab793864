package memlimit

import "testing"

func TestBudgetsFitInProcessLimit(t *testing.T) {
	const timelineEntrySize, historyBlockSize, factSize = 16, 256 << 10, 512
	for limit := MinProcessLimit; limit <= 64<<30; limit += limit / 2 {
		b := DeriveBudgets(int64(limit))
		total := b.Inspection + b.Replay + b.RecorderQueue + b.RecorderLines + b.RecorderCodecs + b.Facts*factSize +
			b.HistoryBlocks*historyBlockSize + (4*b.RecentTimelineEntries+2*b.HistoryTimelineEntries)*timelineEntrySize
		if total < limit/4 || total > limit/4*3 {
			t.Errorf("limit %d: the budgets total %d bytes, expected a quarter to three quarters of it", limit, total)
		}
	}
}

func TestBudgetsWithoutLimitHaveFullSize(t *testing.T) {
	if b := DeriveBudgets(0); b.Inspection != DefaultTotalSize || b.ScaleSize(1000) != 1000 {
		t.Errorf("Inspection = %d, ScaleSize(1000) = %d", b.Inspection, b.ScaleSize(1000))
	}
}

func TestLowLimitUsesMinimumBudgets(t *testing.T) {
	if b := DeriveBudgets(1); b != DeriveBudgets(MinProcessLimit) || b.ScaleSize(1) != 1 {
		t.Errorf("DeriveBudgets(1) = %+v", b)
	}
}
