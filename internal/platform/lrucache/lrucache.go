// Package lrucache constructs LRU caches of a constant size.
package lrucache

import lru "github.com/hashicorp/golang-lru/v2"

// New returns a cache that is safe for concurrent use. It panics if size is not positive.
func New[K comparable, V any](size int) *lru.Cache[K, V] {
	cache, err := lru.New[K, V](size)
	if err != nil {
		panic(err)
	}
	return cache
}
