package stressdata

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
)

// NewHandler returns a mux that serves each response under the base path /<Name>, and the distinct-id requests under
// /distinct.
func NewHandler(responses []Response) *http.ServeMux {
	mux := http.NewServeMux()
	for _, r := range responses {
		mux.HandleFunc("/"+r.Name+"/", r.serveHTTP)
	}
	mux.HandleFunc("/distinct/", func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(buildTaskJSON(req.URL.Path))
	})
	return mux
}

func (r Response) serveHTTP(w http.ResponseWriter, req *http.Request) {
	_, _ = io.Copy(io.Discard, req.Body)
	w.Header().Set(uhp.VersionHeader, string(uhp.Baseline))
	w.Header().Set("Content-Type", "text/event-stream")
	if r.isJSON {
		w.Header().Set("Content-Type", "application/json")
	}
	if r.contentEncoding != "" {
		w.Header().Set("Content-Encoding", r.contentEncoding)
	}
	_, _ = w.Write(r.getBody()) // the client detects a truncated body
	if r.IdleDuration > 0 {
		_ = http.NewResponseController(w).Flush()
		time.Sleep(r.IdleDuration)
	}
}

// FetchAndVerify requests r from origin, and returns an error unless the body arrives unchanged.
func (r Response) FetchAndVerify(ctx context.Context, client *http.Client, origin string) error {
	task := fmt.Sprintf(`{"input": "Hello.", "stream": %v}`, !r.isJSON)
	return verifyResponse(ctx, client, http.MethodPost, origin+"/"+r.Name+"/v1/responses", task, r.getBody())
}

// SendDistinctRequest sends the nth of a series of requests that share no id, base path or token. Every fourth request has a
// unique route.
func SendDistinctRequest(ctx context.Context, client *http.Client, origin string, n int64) error {
	path := fmt.Sprintf("/distinct/%d/v1/responses/resp_%d", n, n)
	if n%4 == 0 {
		path = fmt.Sprintf("/distinct/v1/route_%d", n)
	}
	return verifyResponse(ctx, client, http.MethodGet, fmt.Sprintf("%s%s?api_key=key-number-%d", origin, path, n), "", buildTaskJSON(path))
}

func buildTaskJSON(path string) []byte {
	id := path[strings.LastIndex(path, "/")+1:]
	return fmt.Appendf(nil, `{"id":%q,"object":"response","status":"completed","output":[],"metadata":{"session_id":"s_%s"}}`, id, id)
}

func verifyResponse(ctx context.Context, client *http.Client, method, url, body string, expected []byte) error {
	req, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	// An explicit Accept-Encoding prevents net/http from decoding the response.
	req.Header.Set("Accept-Encoding", "gzip, deflate, br, zstd")
	resp, err := client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	actual := xxhash.New()
	size, err := io.Copy(actual, resp.Body)
	if err != nil {
		return fmt.Errorf("%s: %w", url, err)
	}
	if actual.Sum64() != xxhash.Sum64(expected) {
		return fmt.Errorf("%s: checksum mismatch: received %d bytes, expected %d", url, size, len(expected))
	}
	return nil
}
