package memlimit

import (
	"math/bits"
	"sync"
)

// Slices with a power-of-two capacity from minPooledSize to Budgets.PooledSlice are reused, with one pool per capacity.
const minPooledSize = 2 << 10

var pools [bits.UintSize + 1]sync.Pool

func roundUpToPowerOfTwo(size int) int { return 1 << bits.Len(uint(size-1)) }

func getPool(size int) *sync.Pool {
	if size < minPooledSize || size > GetBudgets().PooledSlice || size != roundUpToPowerOfTwo(size) {
		return nil
	}
	return &pools[bits.Len(uint(size))]
}

func allocateSlice(size int) []byte {
	if pool := getPool(size); pool != nil {
		if reused, ok := pool.Get().(*[]byte); ok {
			return (*reused)[:0]
		}
	}
	return make([]byte, 0, size)
}

func recycleSlice(data []byte) {
	if pool := getPool(cap(data)); pool != nil {
		pool.Put(new(data))
	}
}
