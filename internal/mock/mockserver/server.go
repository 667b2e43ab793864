// Package mockserver is an in-memory UHP server without a model (the lab command). Without faults it conforms to
// class Full; each fault violates one rule.
//
// It is an independent oracle for the rules, so it must not import them or internal/core.
package mockserver

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

// Defaults for the zero values in Options.
const (
	DefaultToken        = "uhp-lab-default-token"
	DefaultVersion      = "2026-08-11"
	DefaultTaskDuration = time.Second
	DefaultKeepAlive    = 10 * time.Second
)

// Options configure a Server. The zero value enables no faults.
type Options struct {
	// Token is the bearer token of the first principal.
	Token string
	// SecondToken, if set, is the bearer token of a second principal, which has separate objects.
	SecondToken string
	// Faults are the names of the faults to enable.
	Faults []string
	// TaskDuration is the duration of a task whose prompt specifies none.
	TaskDuration time.Duration
	// KeepAlive is the idle time after which a stream sends a comment. The faults that pause a stream do so for a
	// multiple of it.
	KeepAlive time.Duration
	// Version is the default protocol version. Earlier ones are served on request.
	Version string
}

// Server is the mock server. It implements http.Handler.
type Server struct {
	taskDuration time.Duration
	keepAlive    time.Duration
	versions     []string // newest first
	faults       []Fault
	principals   []*principal

	closed  chan struct{}
	workers sync.WaitGroup

	mu        sync.Mutex // guards the fields below and everything they point to
	harnesses map[string]*harness
	tasks     map[string]*task
	sessions  map[string]*session
	uploads   map[string]*principal
	shares    map[string]*session
	feeds     map[chan []byte]string // harness id of each open feed
	serial    int                    // orders harnesses and sessions by creation
	memory    memoryTracker
}

// A principal owns objects, which other principals cannot access.
type principal struct {
	token      string
	tasksByKey map[string]*task // by Idempotency-Key
}

// New returns a Server, or an error that names the invalid option.
func New(opts Options) (*Server, error) {
	faults, err := selectFaults(opts.Faults)
	if err != nil {
		return nil, err
	}
	versions, err := getSupportedVersions(cmp.Or(opts.Version, DefaultVersion))
	if err != nil {
		return nil, err
	}
	if opts.TaskDuration < 0 || opts.KeepAlive < 0 {
		return nil, fmt.Errorf("the task duration (%s) and the keep-alive interval (%s) cannot be negative", opts.TaskDuration, opts.KeepAlive)
	}
	token := cmp.Or(opts.Token, DefaultToken)
	if opts.SecondToken == token {
		return nil, errors.New("the second token must differ from the first")
	}

	s := &Server{
		taskDuration: cmp.Or(opts.TaskDuration, DefaultTaskDuration),
		keepAlive:    cmp.Or(opts.KeepAlive, DefaultKeepAlive),
		versions:     versions,
		faults:       faults,
		closed:       make(chan struct{}),
		harnesses:    map[string]*harness{},
		tasks:        map[string]*task{},
		sessions:     map[string]*session{},
		uploads:      map[string]*principal{},
		shares:       map[string]*session{},
		feeds:        map[chan []byte]string{},
	}
	s.addPrincipal(token)
	if opts.SecondToken != "" {
		s.addPrincipal(opts.SecondToken)
	}
	return s, nil
}

// Close fails every running task and ends every stream. It is idempotent.
func (s *Server) Close() {
	s.mu.Lock()
	if !isClosed(s.closed) {
		close(s.closed)
	}
	s.mu.Unlock()
	s.workers.Wait()
}

func (s *Server) addPrincipal(token string) {
	p := &principal{token: token, tasksByKey: map[string]*task{}}
	s.principals = append(s.principals, p)
	// With two harnesses, a client can trigger harness_mismatch without creating one.
	for _, name := range []string{"Lab agent", "Second lab agent"} {
		s.addHarness(p, harnessConfig{Name: name, Base: harnessBase})
	}
}

// canAccess reports whether the caller may access an object of owner.
func (s *Server) canAccess(c *requestContext, owner *principal) bool {
	return owner == c.principal || s.hasFault(authCrossPrincipal)
}

func (s *Server) allocateSerial() int {
	s.serial++
	return s.serial
}

func getSupportedVersions(version string) ([]string, error) {
	known := []string{"2026-10-19", "2026-10-04", "2026-09-28", "2026-09-12", DefaultVersion}
	i := slices.Index(known, version)
	if i < 0 {
		return nil, fmt.Errorf("unknown protocol version %q; choose one of %s", version, strings.Join(known, ", "))
	}
	return known[i:], nil
}

// newID returns a random id, so that ids of several mock servers behind one proxy do not collide.
func newID(idPrefix string) string {
	return idPrefix + strings.ToLower(rand.Text()[:20])
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
