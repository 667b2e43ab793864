package streamtiming

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

var networks = map[string]network{
	"loopback":          {},
	"office":            {roundTrip: 20 * ms, jitter: 5 * ms},
	"intercontinental":  {roundTrip: 160 * ms, jitter: 20 * ms},
	"distant with loss": {roundTrip: 250 * ms, jitter: 20 * ms, lossRate: 0.005},
	"wifi with loss":    {roundTrip: 40 * ms, jitter: 80 * ms, lossRate: 0.01},
}

// isAcceptable reports whether v is correct for a stream that was buffered by cause. With packet loss, any result
// but a pass is.
func (n network) isAcceptable(v Classification, cause Cause) bool {
	return v.Cause == cause && !v.LowConfidence || n.lossRate > 0 && v != Classification{}
}

// runOnEachNetwork calls run with seedCount seeded generators on every network.
func runOnEachNetwork(t *testing.T, seedCount uint64, run func(*rand.Rand, network) error) {
	t.Helper()
	for name, n := range networks {
		failureCount := 0
		for seed := range seedCount {
			if err := run(rand.New(rand.NewPCG(seed, 1)), n); err != nil {
				if failureCount++; failureCount == 1 {
					t.Errorf("%s, seed %d: %v", name, seed, err)
				}
			}
		}
		if failureCount > 1 {
			t.Errorf("%s: %d of %d seeds failed", name, failureCount, seedCount)
		}
	}
}

func TestTrackerHasNoFalsePositives(t *testing.T) {
	for name, generateEvents := range map[string]agent{
		"fast tokens": newTokenAgent(3*ms, 600), "typical tokens": newTokenAgent(25*ms, 300), "slow tokens": newTokenAgent(700*ms, 40),
		"tool calls": simulateToolCalls, "whole messages": simulateWholeMessages, "cold start": simulateColdStart, "fast task": simulateFastTask,
	} {
		t.Run(name, func(t *testing.T) {
			runOnEachNetwork(t, 500, func(r *rand.Rand, n network) error {
				events := generateEvents(r)
				reads := n.transmitChunks(r, events)
				// A low-confidence result is acceptable if the network itself delayed the first event.
				v, isDelayedByNetwork := classifyReads(events, reads), reads[0].at-events[0].at >= minSuspiciousDelay
				if v.Cause != "" && (!v.LowConfidence || !isDelayedByNetwork) {
					return fmt.Errorf("%s: %s", v.Cause, v.Evidence)
				}
				return nil
			})
		})
	}
}

func TestTrackerPassesSteadyStream(t *testing.T) {
	runOnEachNetwork(t, 100, func(r *rand.Rand, n network) error {
		events := newTokenAgent(25*ms, 300)(r)
		if v := classifyReads(events, n.transmitChunks(r, events)); v != (Classification{}) {
			return fmt.Errorf("unexpected result %+v", v)
		}
		return nil
	})
}

func TestTrackerDetectsFixedBlocks(t *testing.T) {
	for _, size := range []int{1 << 10, 2 << 10, 4 << 10, 8 << 10, 16 << 10} {
		for _, gap := range []time.Duration{10 * ms, 50 * ms, 500 * ms} {
			// Blocks whose interval is within the network's jitter cannot be timed.
			if fillTime := gap * time.Duration(size/150); fillTime < 2*MinBurstGap {
				continue
			}
			t.Run(fmt.Sprintf("%d bytes, a token every %s", size, gap), func(t *testing.T) {
				runOnEachNetwork(t, 100, func(r *rand.Rand, n network) error {
					events := newTokenAgent(gap, 600)(r)
					if v := classifyReads(events, n.transmitChunks(r, simulateBuffer(events, size))); !n.isAcceptable(v, FixedBlocks) {
						return fmt.Errorf("unexpected result %+v", v)
					}
					return nil
				})
			})
		}
	}
}

func TestTrackerDoesNotPassRapidBlocks(t *testing.T) {
	runOnEachNetwork(t, 100, func(r *rand.Rand, n network) error {
		events := newTokenAgent(2*ms, 600)(r)
		if classifyReads(events, n.transmitChunks(r, simulateBuffer(events, 2<<10))) == (Classification{}) {
			return fmt.Errorf("%d events passed", len(events))
		}
		return nil
	})
}

func TestTrackerDetectsWholeBodyBuffering(t *testing.T) {
	for name, generateEvents := range map[string]agent{"tokens": newTokenAgent(100*ms, 100), "tool calls": simulateToolCalls, "whole messages": simulateWholeMessages} {
		t.Run(name, func(t *testing.T) {
			runOnEachNetwork(t, 100, func(r *rand.Rand, n network) error {
				events := generateEvents(r)
				if v := classifyReads(events, n.transmitChunks(r, simulateBuffer(events, 1<<30))); !n.isAcceptable(v, WholeBody) {
					return fmt.Errorf("unexpected result %+v", v)
				}
				return nil
			})
		})
	}
}

func TestTrackerIgnoresNetworkStallsInLargeEvents(t *testing.T) {
	const readSize, eventSize, stall = 32 << 10, 100_000, 500 * ms
	events := []chunk{{0, 400}, {time.Second, eventSize}, {time.Second, eventSize}, {time.Second, eventSize}}
	// Each of the first two closing events is followed by a stall inside the next, after a whole number of reads.
	reads := []chunk{{0, 400}, {time.Second, 4 * readSize}, {time.Second + stall, 4 * readSize}, {time.Second + 2*stall, 3*eventSize - 8*readSize}}
	if v := classifyReads(events, reads); v.Cause != "" {
		t.Errorf("unexpected result %+v", v)
	}
}
