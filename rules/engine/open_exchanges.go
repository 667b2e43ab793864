package engine

import (
	"sync"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
)

// openExchangeList has the exchanges that have not ended. It is an intrusive linked list, so that adding an exchange
// allocates nothing.
type openExchangeList struct {
	mu     sync.Mutex
	newest *Exchange
}

func (l *openExchangeList) addExchange(x *Exchange) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.newest != nil {
		l.newest.newer = x
	}
	x.older, l.newest = l.newest, x
}

// removeExchange does nothing if x is not in the list.
func (l *openExchangeList) removeExchange(x *Exchange) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if x.older != nil {
		x.older.newer = x.newer
	}
	if x.newer != nil {
		x.newer.older = x.older
	} else if l.newest == x {
		l.newest = x.older
	}
	x.older, x.newer = nil, nil
}

func (l *openExchangeList) listExchanges() (all []*Exchange) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for x := l.newest; x != nil; x = x.older {
		all = append(all, x)
	}
	return all
}

// ListPendingExchanges returns the open exchanges that the sink has not received: those without a response header,
// and those whose response is not an event stream.
func (e *Engine) ListPendingExchanges() (pending []*finding.Exchange) {
	for _, x := range e.openExchanges.listExchanges() {
		x.mu.Lock()
		if x.End.Ending == "" && x.Stream == nil {
			pending = append(pending, x.buildSummary())
		}
		x.mu.Unlock()
	}
	return pending
}
