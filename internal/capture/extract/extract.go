// Package extract reads the contents of exchanges from any file that can be replayed, and hides their credentials. It
// retains only the exchanges that are open at its position in the file.
package extract

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/capture/redact"
	"github.com/uhp-probe/uhp-probe/internal/capture/replay"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/transcript"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// Options configure ReadExchanges.
type Options struct {
	// ID selects one exchange: by the ID in a finding of a replay or of the recorded run, or by its position alone.
	// If it is empty, every exchange is selected.
	ID string
	// OmitBodies leaves every Message.Body empty.
	OmitBodies bool
	// UsePseudonyms replaces credentials as a recording does, so that they stay distinct, instead of by asterisks.
	UsePseudonyms bool
}

var errFound = errors.New("the selected exchange has ended")

// ReadExchanges calls emit when each selected exchange of the file at path ends, and returns the warnings of a
// replay. If options.ID selects nothing, the error is transcript.ErrNotFound.
func ReadExchanges(ctx context.Context, path string, options Options, emit func(*transcript.Exchange) error) (warnings []string, err error) {
	source, err := replay.Open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	o := &observer{options: options, fileName: filepath.Base(path), redactor: redact.New(false)}
	if !options.UsePseudonyms {
		o.redactor.UseAsterisks()
	}
	o.emit = func(x *transcript.Exchange) {
		if ctx.Err() != nil {
			return // the player is aborting the exchanges that are still open
		}
		if err := emit(x); err != nil {
			stop(err)
		} else if options.ID != "" {
			stop(errFound)
		}
	}
	result, err := source.Play(ctx, o, replay.Options{})
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errFound):
		return nil, nil
	case cause != nil:
		return nil, cause
	case err == nil && options.ID != "":
		err = fmt.Errorf("%s: %w: %q", path, transcript.ErrNotFound, options.ID)
	}
	// The times of a HAR file matter only to rules.
	result.Format, result.UnknownDurationCount = "", 0
	return result.GetWarnings(), err
}

type observer struct {
	options  Options
	fileName string
	redactor *redact.Redactor
	emit     func(*transcript.Exchange)
}

func (o *observer) isSelected(r *traffic.Request) bool {
	id := o.options.ID
	if id == "" || id == r.RecordedID || id == r.ID {
		return true
	}
	// A position is ":3" or "#3". A finding has the file name escaped.
	position := strings.TrimPrefix(r.ID, o.fileName)
	return id == position || id == position[1:] || strings.HasSuffix(id, position) && id == sanitize.CleanText(r.ID, 2*sanitize.MaxValueLength, nil)
}

// Observe implements traffic.Observer.
func (o *observer) Observe(r *traffic.Request) traffic.Tap {
	// Every exchange passes through the redactor, because a selected one can echo its secrets.
	t := &tap{observer: o, request: r, route: uhp.MatchRoute(r.Method, r.Target), isSelected: o.isSelected(r)}
	t.exchange = transcript.Exchange{ID: r.ID, RecordedID: r.RecordedID, Start: r.Start, Method: r.Method, Protocol: r.Proto, Untimed: r.Untimed}
	x := &t.exchange
	x.Target, x.Request.Headers = o.redactor.RedactRequest(t.route, r.Target, r.Header)
	x.Origin = r.Scheme + "://" + r.Host[strings.LastIndexByte(r.Host, '@')+1:]
	t.requestBody = t.newBody(&x.Request, r.Header, o.redactor.NewRequestBody(t.route, r.Header))
	return t
}

type tap struct {
	*observer
	request                    *traffic.Request
	route                      uhp.Route
	isSelected, isRequestEnded bool
	exchange                   transcript.Exchange
	requestBody, responseBody  *body
}

func (t *tap) OnRequestChunk(c traffic.Chunk) {
	t.requestBody.addChunk(c.At.Sub(t.request.Start), c.Data)
}

func (t *tap) OnRequestEnd() { t.isRequestEnded = true }

func (t *tap) OnResponseHeader(h *traffic.ResponseHeader) {
	x := &t.exchange
	x.Status, x.HeaderLatency, x.Response.Headers = h.Status, h.At.Sub(x.Start), t.redactor.RedactResponseHeader(h.Header)
	t.responseBody = t.newBody(&x.Response, h.Header, t.redactor.NewResponseBody(t.route, t.request.Target, h.Status))
}

func (t *tap) OnResponseChunk(c traffic.Chunk) {
	t.responseBody.addChunk(c.At.Sub(t.request.Start), c.Data)
}

func (*tap) OnResume(time.Time) {}

func (t *tap) OnEnd(end traffic.End) {
	x := &t.exchange
	x.Duration, x.Ending, x.Cause = end.At.Sub(x.Start), end.Ending, t.redactor.RedactText(end.Cause)
	if t.requestBody.finishBody(); !t.isRequestEnded && x.Request.Omission == "" {
		x.Request.Omission = "the file lacks the end of the body"
	}
	if t.responseBody != nil {
		t.responseBody.finishBody()
	}
	if t.isSelected {
		t.emit(x)
	}
}
