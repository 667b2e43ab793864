package tail

import (
	"context"
	"crypto/tls"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/r3labs/sse/v2"
	"gopkg.in/cenkalti/backoff.v1"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/output/admin/api"
)

const (
	responseTimeout = 10 * time.Second
	maxMessageBytes = 16 << 20
)

// Source is the admin listener of a proxy.
type Source struct {
	// Admin is a URL, or a host and port.
	Admin string
	Token string
	// TLS, if set, has the trusted CAs, and makes https the default scheme.
	TLS *tls.Config
}

type client struct {
	base *url.URL
	// header has the Authorization header, if there is a token.
	header map[string]string
	http   *http.Client
}

func newClient(s Source) (*client, error) {
	address := s.Admin
	switch {
	case strings.Contains(address, "://"):
	case s.TLS != nil:
		address = "https://" + address
	default:
		address = "http://" + address
	}
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.User != nil || base.RawQuery != "" {
		return nil, errors.New("the admin address must be a host and port or a URL, such as 127.0.0.1:8788 or https://probe.example:8788")
	}
	// Connect to a wildcard address through 127.0.0.1, which the listener's Host check accepts.
	if name := base.Hostname(); name == "" || net.ParseIP(name).IsUnspecified() {
		base.Host = net.JoinHostPort("127.0.0.1", base.Port())
	}
	base.Fragment = ""

	c := &client{base: base, header: map[string]string{}}
	if s.Token != "" {
		c.header["Authorization"] = "Bearer " + s.Token
	}
	// Ignore HTTP_PROXY, which may point to the proxy being tailed.
	c.http = &http.Client{Transport: &http.Transport{
		DialContext: (&net.Dialer{Timeout: responseTimeout}).DialContext, TLSClientConfig: s.TLS,
		TLSHandshakeTimeout: responseTimeout, ResponseHeaderTimeout: responseTimeout,
	}}
	return c, nil
}

// readFeed calls receive for each batch after lastID, until the connection ends or receive returns an error.
func (c *client) readFeed(ctx context.Context, lastID string, receive func(id string, b api.Batch) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	feed := sse.NewClient(c.base.JoinPath("api/feed").String(), sse.ClientMaxBufferSize(maxMessageBytes))
	feed.Connection, feed.Headers, feed.ResponseValidator = c.http, c.header, c.validateFeedResponse
	// Run handles reconnection: sse.Client retries a rejected token indefinitely, and does not retry after a clean
	// close.
	feed.ReconnectStrategy = &backoff.StopBackOff{}
	if lastID != "" {
		feed.LastEventID.Store([]byte(lastID))
	}
	var receiveErr error
	err := feed.SubscribeRawWithContext(ctx, func(e *sse.Event) {
		if len(e.Data) == 0 || receiveErr != nil {
			return
		}
		// sse.Client also delivers a truncated event. It fails to parse, and is requested again after
		// reconnecting.
		var b api.Batch
		if receiveErr = json.Unmarshal(e.Data, &b); receiveErr == nil {
			receiveErr = receive(string(e.ID), b)
		}
		if receiveErr != nil {
			stop()
		}
	})
	if receiveErr != nil {
		return receiveErr
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		return request.Err
	}
	return err
}

func (c *client) validateFeedResponse(_ *sse.Client, response *http.Response) error {
	if response.StatusCode == http.StatusOK && response.Header.Get("Content-Type") == "text/event-stream" {
		return nil
	}
	response.Body.Close()
	switch {
	case response.StatusCode != http.StatusUnauthorized:
		return fmt.Errorf("expected an event stream, received status %d", response.StatusCode)
	case len(c.header) == 0:
		return fatalError{fmt.Errorf("%s requires an admin token", c.base)}
	}
	return fatalError{fmt.Errorf("%s rejected the admin token", c.base)}
}

// fetchFindings returns the latest findings between since and until, newest first.
func (c *client) fetchFindings(ctx context.Context, since, until time.Time) ([]*finding.Finding, error) {
	ctx, cancel := context.WithTimeout(ctx, responseTimeout)
	defer cancel()
	query := url.Values{
		"since": {since.Format(time.RFC3339Nano)}, "until": {until.Format(time.RFC3339Nano)}, "limit": {strconv.Itoa(api.MaxLimit)},
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.base.JoinPath("api/findings").String()+"?"+query.Encode(), nil)
	if err != nil {
		return nil, err
	}
	for name, value := range c.header {
		request.Header.Set(name, value)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("status %d", response.StatusCode)
	}
	var result api.Findings
	err = json.UnmarshalRead(response.Body, &result)
	return result.Findings, err
}
