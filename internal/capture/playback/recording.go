// Package playback serves a recording as a server. Load indexes a file once, and each Server that is started from
// it has its own state. docs/playback.md describes the behaviour.
package playback

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/lrucache"
)

// A Recording is the index of an open file. Concurrent servers can share it.
type Recording struct {
	// BaseURL is the origin and base path of the first UHP request.
	BaseURL *url.URL
	// Hosts lists every recorded server as HOST:PORT.
	Hosts []string
	// IsMasked is set for a file from --record-redact.
	IsMasked bool
	// IsTruncated is set if the file ends in the middle of a line.
	IsTruncated bool

	name        string
	file        *textFile
	cachedLines *lru.Cache[byteRange, *recording.Exchange]
	ignored     ignoreList
	// groups is in the order of the file.
	groups      []*group
	groupsByKey map[uint64]*group
	// taskExchanges maps a task ID to the successful exchanges that can contain its Response.
	taskExchanges  map[string][]*exchange
	deletedTaskIDs map[string]bool
	// lastTasks maps a session ID to the exchange that started its last task.
	lastTasks map[string]*exchange
}

// A group holds the exchanges whose requests are equal, in the order in which they started.
type group struct {
	route     *uhp.Endpoint
	digests   []fieldDigest
	exchanges []*exchange
}

// An exchange is the index entry of one recorded exchange.
type exchange struct {
	lineNumber int
	lines      []byteRange
	status     int
	bodySize   int64
	ending     traffic.Ending
	// idempotencyKey is a hash, or 0 without a key.
	idempotencyKey uint64
	// taskID is set if the exchange started a task.
	taskID string
	// isAnsweredByInjection is set if the request never reached the server, because an injected fault answered it.
	isAnsweredByInjection bool
}

func (x *exchange) isSuccess() bool { return x.status/100 == 2 }

// Options configures Load.
type Options struct {
	// IgnoredFields lists the body members and query parameters that are not compared, such as "metadata.trace_id",
	// "input.*.id" or "?nonce".
	IgnoredFields []string
	// Player, unless nil, receives every line, so that the caller can evaluate the file in the same pass.
	Player *recording.Player
}

// Load indexes the recording at path. The caller must Close the result.
func Load(path string, options Options) (*Recording, error) {
	file, err := openTextFile(path)
	if err == nil {
		r := &Recording{
			name: filepath.Base(path), file: file, ignored: parseIgnoreList(options.IgnoredFields),
			groupsByKey: map[uint64]*group{}, taskExchanges: map[string][]*exchange{}, deletedTaskIDs: map[string]bool{},
			lastTasks: map[string]*exchange{}, cachedLines: lrucache.New[byteRange, *recording.Exchange](cachedLineCount),
		}
		if err = r.buildIndex(options.Player); err == nil {
			return r, nil
		}
		file.Close()
	}
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		err = pathErr.Err
	}
	if lineErr, ok := errors.AsType[*recording.LineError](err); ok && lineErr.Line == 1 {
		err = fmt.Errorf("%w; playback accepts only a file from --record", err)
	}
	return nil, fmt.Errorf("cannot play back %s: %w", path, err)
}

// Close closes the file. Every Server must be closed first.
func (r *Recording) Close() error { return r.file.Close() }

func (r *Recording) buildIndex(player *recording.Player) error {
	reader := recording.NewReader(r.file.newReader())
	open := map[string]*exchange{}
	// deferred holds the exchanges that have several lines. They are indexed when all their lines are known.
	var deferred []*exchange
	for {
		start := reader.GetOffset()
		line, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		x := open[line.ID]
		if !line.Continues {
			x = &exchange{lineNumber: reader.GetLineNumber(), ending: traffic.Aborted}
			r.addOrigin(&line.Request)
		} else if x == nil {
			continue // its first line is in an earlier file
		}
		x.addLine(line, byteRange{start, reader.GetOffset()})
		switch isLast := line.Response.End != ""; {
		case isLast && line.Continues:
			delete(open, line.ID)
		case isLast:
			r.addExchange(x, &line.Request, yieldLine(line))
		case !line.Continues:
			open[line.ID], deferred = x, append(deferred, x)
		}
		if player != nil {
			player.Add(r.formatPosition(x), line)
		}
	}
	for _, x := range deferred {
		request, err := r.readRequest(x)
		if err != nil {
			return err
		}
		r.addExchange(x, request, r.readLines(x))
	}
	r.sortByLineNumber()
	r.IsTruncated = reader.IsTruncated()
	if r.BaseURL == nil {
		return errors.New("it contains no complete UHP request")
	}
	return nil
}

func (x *exchange) addLine(line *recording.Exchange, position byteRange) {
	x.lines = append(x.lines, position)
	x.status, x.ending = cmp.Or(x.status, line.Response.Status), cmp.Or(line.Response.End, x.ending)
	x.isAnsweredByInjection = slices.ContainsFunc(line.Response.Injections, func(i recording.Injection) bool { return i.Status != 0 })
	for _, chunk := range line.Response.Chunks {
		x.bodySize += int64(len(chunk.Data))
	}
}

func (r *Recording) addOrigin(request *recording.Request) {
	// A recording that was written by hand may name no host. The name is never resolved.
	host := cmp.Or(request.Host, request.Headers.Get("Host"), "playback.invalid")
	origin := url.URL{Scheme: cmp.Or(request.Scheme, "http"), Host: host}
	defaultPort := "80"
	if origin.Scheme == "https" {
		defaultPort = "443"
	}
	if address := net.JoinHostPort(origin.Hostname(), cmp.Or(origin.Port(), defaultPort)); !slices.Contains(r.Hosts, address) {
		r.Hosts = append(r.Hosts, address)
	}
	r.IsMasked = r.IsMasked || request.Masked
	if route := uhp.MatchRoute(request.Method, request.Target); r.BaseURL == nil && route.Op != uhp.NonUHP {
		r.BaseURL = &url.URL{Scheme: origin.Scheme, Host: host, Path: uhp.UnescapeID(route.Base), RawPath: route.Base}
	}
}

func (r *Recording) addExchange(x *exchange, request *recording.Request, lines lineSequence) {
	route := uhp.MatchRoute(request.Method, request.Target)
	if x.isSuccess() {
		switch id := uhp.UnescapeID(route.ID); route.Op {
		case uhp.CreateTask:
			if task := readFirstState(lines); task != nil {
				x.taskID, r.taskExchanges[task.id] = task.id, append(r.taskExchanges[task.id], x)
				if last := r.lastTasks[task.sessionID]; last == nil || last.lineNumber < x.lineNumber {
					r.lastTasks[task.sessionID] = x
				}
			}
		case uhp.GetTask, uhp.CancelTask:
			r.taskExchanges[id] = append(r.taskExchanges[id], x)
		case uhp.DeleteTask:
			r.deletedTaskIDs[id] = true
		}
	}
	if request.Probe != "" || x.isAnsweredByInjection {
		return
	}
	header := request.Headers.ToHTTPHeader()
	x.idempotencyKey = hashIdempotencyKey(request.Method, header)
	digests := digestFields(r.ignored.removeFields(listFields(request.Method, request.Target, header, decodeBody(header, request.Body))))
	key := combineDigests(digests)
	g := r.groupsByKey[key]
	if g == nil {
		g = &group{route: route.Endpoint, digests: digests}
		r.groupsByKey[key], r.groups = g, append(r.groups, g)
	}
	g.exchanges = append(g.exchanges, x)
}

func (r *Recording) sortByLineNumber() {
	compare := func(a, b *exchange) int { return a.lineNumber - b.lineNumber }
	for _, g := range r.groups {
		slices.SortFunc(g.exchanges, compare)
	}
	for _, exchanges := range r.taskExchanges {
		slices.SortFunc(exchanges, compare)
	}
	slices.SortFunc(r.groups, func(a, b *group) int { return compare(a.exchanges[0], b.exchanges[0]) })
}

// formatPosition identifies x as findings do, such as "story.jsonl:3".
func (r *Recording) formatPosition(x *exchange) string {
	return fmt.Sprintf("%s:%d", strings.ToValidUTF8(r.name, "?"), x.lineNumber)
}
