package memlimit

import (
	"bytes"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func TestRoundUpToPowerOfTwo(t *testing.T) {
	for size, expected := range map[int]int{1: 1, 2: 2, 3: 4, 1024: 1024, 1025: 2048} {
		testenv.AssertEqual(t, expected, roundUpToPowerOfTwo(size))
	}
}

// Buffer reserves size bytes and releases cap(data), so the two must be equal whatever the pools hold.
func TestAllocateSliceReturnsEmptySliceOfExactCapacity(t *testing.T) {
	sizes := []int{0, minPooledSize / 2, minPooledSize, minPooledSize + 1, 2*minPooledSize - 1, 2 * minPooledSize}
	for _, size := range sizes {
		recycleSlice(make([]byte, size))
	}
	for _, size := range sizes {
		if data := allocateSlice(size); len(data) != 0 || cap(data) != size {
			t.Errorf("allocateSlice(%d) has length %d and capacity %d", size, len(data), cap(data))
		}
	}
}

func TestGetPoolAcceptsOnlyPowersOfTwoInRange(t *testing.T) {
	for size, expected := range map[int]bool{
		0: false, minPooledSize / 2: false, minPooledSize: true, 3 * minPooledSize: false, GetBudgets().PooledSlice: true, 2 * GetBudgets().PooledSlice: false,
	} {
		if actual := getPool(size) != nil; actual != expected {
			t.Errorf("size %d: pooled = %t, expected %t", size, actual, expected)
		}
	}
}

func TestRecycleSliceMakesMemoryReusable(t *testing.T) {
	// A sync.Pool may drop any item, and does so at random under the race detector.
	for range 100 {
		recycled := append(allocateSlice(minPooledSize), 0)
		recycleSlice(recycled)
		if reused := append(allocateSlice(minPooledSize), 0); &reused[0] == &recycled[0] {
			return
		}
	}
	t.Error("no recycled slice was reused")
}

func TestBuffersDoNotShareRecycledMemory(t *testing.T) {
	first, second := Buffer{Limit: GetBudgets().PooledSlice}, Buffer{Limit: GetBudgets().PooledSlice}
	const chunkSize, chunkCount = 1000, 50
	for range chunkCount {
		testenv.RequireNoError(t, first.Append(bytes.Repeat([]byte("1"), chunkSize)))
		testenv.RequireNoError(t, second.Append(bytes.Repeat([]byte("2"), chunkSize)))
	}
	testenv.AssertEqual(t, chunkSize*chunkCount, bytes.Count(first.Bytes(), []byte("1")))
	testenv.AssertEqual(t, chunkSize*chunkCount, bytes.Count(second.Bytes(), []byte("2")))
}
