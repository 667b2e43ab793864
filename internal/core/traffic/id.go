package traffic

import (
	"crypto/rand"
	"strconv"
	"strings"
	"sync/atomic"
)

// The random prefix keeps IDs unique across restarts and replicas, which share a history.
var (
	idPrefix = strings.ToLower(rand.Text()[:6]) + "-"
	lastID   atomic.Uint64
)

// NewID returns a unique exchange ID, such as "k3f7qa-17".
func NewID() string {
	var buf [32]byte
	return string(strconv.AppendUint(append(buf[:0], idPrefix...), lastID.Add(1), 10))
}
