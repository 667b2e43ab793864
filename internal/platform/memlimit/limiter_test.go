package memlimit

import (
	"errors"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func TestBuffersShareOneLimiter(t *testing.T) {
	shared := NewLimiter(100)
	a, b := Buffer{Limiter: shared, Limit: 80}, Buffer{Limiter: shared, Limit: 80}
	if err := a.Append(make([]byte, 81)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("over Buffer.Limit: %v", err)
	}
	testenv.RequireNoError(t, a.Append(make([]byte, 80)))
	if err := b.Append(make([]byte, 21)); !errors.Is(err, ErrExhausted) || b.Len() != 0 {
		t.Errorf("over the limiter size: %v, holding %d bytes", err, b.Len())
	}
	a.Free()
	if err := b.Append(make([]byte, 80)); err != nil {
		t.Errorf("after the other buffer was freed: %v", err)
	}
}
