package engine

import (
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/uhp-probe/uhp-probe/internal/platform/lrucache"
	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// SetState stores a hook's own state for the rest of the exchange. There is one value for each type T.
func (x *Exchange) SetState[T any](state *T) { x.states = append(x.states, state) }

// GetState returns the value of type T that SetState stored, or nil.
func (x *Exchange) GetState[T any]() *T {
	for _, state := range x.states {
		if typed, ok := state.(*T); ok {
			return typed
		}
	}
	return nil
}

// A Cache declares an LRU cache, of which each engine has its own instance. It is for state that must stay in
// this process, such as a secret, or that a hook needs synchronously. Other state belongs in a fact.
type Cache[V any] struct {
	Size int
}

// GetCache returns this engine's instance of cache.
func (c *Check) GetCache[V any](cache *Cache[V]) *lru.Cache[factstore.Key, V] {
	return c.engine.getCache(cache)
}

func (e *Engine) getCache[V any](cache *Cache[V]) *lru.Cache[factstore.Key, V] {
	instance, exists := e.caches.Load(cache)
	if !exists {
		instance, _ = e.caches.LoadOrStore(cache, lrucache.New[factstore.Key, V](memlimit.GetBudgets().ScaleSize(cache.Size)))
	}
	return instance.(*lru.Cache[factstore.Key, V])
}

// NewBuffer returns a buffer of at most limit bytes that counts toward the engine's memory limit.
func (c *Check) NewBuffer(limit int) memlimit.Buffer {
	return memlimit.Buffer{Limiter: c.engine.config.Memory, Limit: limit}
}
