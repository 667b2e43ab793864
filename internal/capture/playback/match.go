package playback

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// A liveRequest is a request that a Server has received.
type liveRequest struct {
	method, target string
	route          uhp.Route
	header         http.Header
	// body has no content encoding.
	body  []byte
	start time.Time
	// isLast is set if the connection must close after the response. isHTTP10 also excludes chunked framing.
	isLast, isHTTP10 bool
}

// An UnmatchedRequest is a request that the recording cannot answer. Its texts contain no secret and no content.
type UnmatchedRequest struct {
	// Request is the method and path.
	Request string
	// Nearest is the position, method and path of the most similar recorded request.
	Nearest string
	// Difference names the first field that differs, such as "path" or "$.input".
	Difference string
	// values quotes that field of both requests. Only the client receives it.
	values string
}

func (u UnmatchedRequest) String() string {
	return fmt.Sprintf("%s matches no recorded request; the nearest is %s, and the first difference is at %s", u.Request, u.Nearest, u.Difference)
}

// findGroup returns the recorded requests that match request, or nil.
func (r *Recording) findGroup(request *liveRequest) *group {
	fields := r.ignored.removeFields(listFields(request.method, request.target, request.header, request.body))
	if g := r.groupsByKey[combineDigests(digestFields(fields))]; g != nil {
		return g
	}
	fields = r.listComparableFields(request)
	digests := digestFields(fields)
	if g := r.groupsByKey[combineDigests(digests)]; g != nil || !slices.ContainsFunc(fields, func(f field) bool { return f.pattern != nil }) {
		return g
	}
	for _, g := range r.groups {
		// The digests exclude most groups without a read of the file.
		if len(g.digests) == len(digests) && countDifferences(fields, digests, g) == 0 {
			if recorded, err := r.readFields(g); err == nil && len(listDifferences(fields, recorded)) == 0 {
				return g
			}
		}
	}
	return nil
}

// findStreamedGroup returns the recorded requests that would match request if it asked for a stream, or nil.
func (r *Recording) findStreamedGroup(request *liveRequest) *group {
	var members map[string]jsontext.Value
	if json.Unmarshal(request.body, &members, lenientJSON) != nil || members == nil {
		return nil
	}
	members["stream"] = jsontext.Value("true")
	streamed := *request
	streamed.body, _ = json.Marshal(members, lenientJSON) // every member is valid JSON
	return r.findGroup(&streamed)
}

// joinByName yields the indexes of the digests of equal name in two sorted lists, with -1 for a missing one.
func joinByName(left, right []fieldDigest) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for i, j, more := 0, 0, true; more && (i < len(left) || j < len(right)); {
			switch {
			case j == len(right) || i < len(left) && left[i].name < right[j].name:
				more, i = yield(i, -1), i+1
			case i == len(left) || right[j].name < left[i].name:
				more, j = yield(-1, j), j+1
			default:
				more, i, j = yield(i, j), i+1, j+1
			}
		}
	}
}

// countDifferences counts the fields in which a live request is known to differ from g.
func countDifferences(fields []field, digests []fieldDigest, g *group) (count int) {
	for i, j := range joinByName(digests, g.digests) {
		if i < 0 || j < 0 || digests[i] != g.digests[j] && fields[i].pattern == nil {
			count++
		}
	}
	return count
}

func (r *Recording) readFields(g *group) ([]field, error) {
	request, err := r.readRequest(g.exchanges[0])
	if err != nil {
		return nil, err
	}
	header := request.Headers.ToHTTPHeader()
	return r.ignored.removeFields(listFields(request.Method, request.Target, header, decodeBody(header, request.Body))), nil
}

// A difference is a field of a live and of a recorded request. One of them is nil if that request lacks the field.
type difference struct {
	name           string
	live, recorded *field
}

func listDifferences(live, recorded []field) (differences []difference) {
	liveDigests, recordedDigests := digestFields(live), digestFields(recorded)
	for i, j := range joinByName(liveDigests, recordedDigests) {
		switch {
		case i < 0:
			differences = append(differences, difference{recorded[j].name, nil, &recorded[j]})
		case j < 0:
			differences = append(differences, difference{live[i].name, &live[i], nil})
		case liveDigests[i] != recordedDigests[j] && !live[i].pattern.matchesText(recorded[j].value):
			differences = append(differences, difference{live[i].name, &live[i], &recorded[j]})
		}
	}
	return differences
}

// describeMismatch compares request, for which findGroup has failed, with the most similar recorded request.
func (r *Recording) describeMismatch(request *liveRequest) UnmatchedRequest {
	fields := r.listComparableFields(request)
	digests := digestFields(fields)
	mismatch := UnmatchedRequest{Request: formatRequestLine(fields), Nearest: "none", Difference: methodField}
	var nearest *group
	var minDistance int
	for _, g := range r.groups {
		distance := countDifferences(fields, digests, g)
		if g.route.Template != request.route.Template {
			distance += 2 * maxFields
		}
		if nearest == nil || distance < minDistance {
			nearest, minDistance = g, distance
		}
	}
	if nearest == nil {
		return mismatch
	}
	recorded, _ := r.readFields(nearest) // if the file is unreadable, every field differs
	mismatch.Nearest = fmt.Sprintf("%s (%s)", r.formatPosition(nearest.exchanges[0]), formatRequestLine(recorded))
	if differences := listDifferences(fields, recorded); len(differences) > 0 {
		first := slices.MinFunc(differences, func(a, b difference) int {
			return cmp.Or(getFieldRank(a.name)-getFieldRank(b.name), strings.Compare(a.name, b.name))
		})
		mismatch.Difference, mismatch.values = sanitize.CleanText(first.name, sanitize.MaxValueLength, nil), first.formatValues()
	}
	return mismatch
}

// getFieldRank orders the fields as they appear in a request: method, path, query, body.
func getFieldRank(name string) int { return strings.IndexByte("mp?$", name[0]) }

func formatRequestLine(fields []field) string {
	path := ""
	if index := slices.IndexFunc(fields, func(f field) bool { return f.name == pathField }); index >= 0 {
		path = sanitize.RedactPathTokens(fields[index].formatValue())
	}
	return sanitize.CleanText(getFieldValue(fields, methodField)+" "+path, sanitize.MaxValueLength, nil)
}

// formatValues quotes both values from shortly before the first byte that differs.
func (d difference) formatValues() string {
	const contextLength, maxLength = 30, 90
	start := 0
	if d.live != nil && d.recorded != nil {
		live := d.live.formatValue()
		for start < min(len(live), len(d.recorded.value)) && live[start] == d.recorded.value[start] {
			start++
		}
		start = max(0, start-contextLength)
	}
	quote := func(f *field) string {
		if f == nil {
			return "nothing"
		}
		text := f.formatValue()[start:]
		if len(text) > maxLength {
			text = text[:maxLength] + "…"
		}
		if start > 0 {
			text = "…" + text
		}
		if f.isLiteral {
			return text
		}
		return strconv.Quote(strings.ToValidUTF8(text, ""))
	}
	return fmt.Sprintf(": the request has %s where the recording has %s", quote(d.live), quote(d.recorded))
}
