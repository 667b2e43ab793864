package facts

import (
	"bytes"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// TokenEcho is the search for the caller's token in both bodies, and in the concatenated deltas of a stream. Its
// methods accept nil, which represents a request without a token.
type TokenEcho struct {
	token                     []byte
	request, response, deltas Matcher
}

// callersWithTokenInBody is the set of callers that sent their token in a body. Later reads will return it.
var callersWithTokenInBody = &engine.Cache[struct{}]{Size: 1 << 15}

var tokenEchoCollectors = []engine.Hook{
	engine.OnStart(startTokenEcho),
	engine.OnRequestChunk(func(_ *engine.Check, x *engine.Exchange, chunk []byte) {
		if echo := GetTokenEcho(x); echo != nil {
			echo.request.ScanChunk(echo.token, chunk)
		}
	}),
	engine.OnRequest(func(c *engine.Check, x *engine.Exchange) {
		if GetTokenEcho(x).IsInRequest() {
			c.GetCache(callersWithTokenInBody).Add(NewCallerKey(x), struct{}{})
		}
	}),
	engine.OnResponseChunk(func(_ *engine.Check, x *engine.Exchange, chunk []byte) {
		if echo := GetTokenEcho(x); echo != nil {
			echo.response.ScanChunk(echo.token, chunk)
		}
	}),
	// Some JSON encoders escape the characters / + and = of a token.
	engine.OnErrorObject(func(_ *engine.Check, x *engine.Exchange, errorObject jsondoc.Value) {
		if echo := GetTokenEcho(x); echo != nil && bytes.Contains(errorObject.Get("message").Bytes(), echo.token) {
			echo.response.IsFound = true
		}
	}),
	engine.OnEvent(func(_ *engine.Check, x *engine.Exchange, e *engine.Event) {
		if echo := GetTokenEcho(x); echo != nil {
			echo.deltas.ScanChunk(echo.token, e.Content)
		}
	}, uhp.RoleDelta),
}

func startTokenEcho(_ *engine.Check, x *engine.Exchange) {
	for _, token := range [...]string{uhp.GetBearerToken(x.Request.Header), engine.GetHeaderValue(x.Request.Header, "X-Api-Key")} {
		if len(token) >= engine.MinTokenLength {
			x.SetState(&TokenEcho{token: []byte(token)})
			return
		}
	}
}

// GetTokenEcho returns the search of x, or nil if the request has no token of engine.MinTokenLength.
func GetTokenEcho(x *engine.Exchange) *TokenEcho { return x.GetState[TokenEcho]() }

// GetToken returns the token that is searched for.
func (e *TokenEcho) GetToken() []byte {
	if e == nil {
		return nil
	}
	return e.token
}

// IsInRequest reports whether the request body contains the token.
func (e *TokenEcho) IsInRequest() bool { return e != nil && e.request.IsFound }

// IsInResponse reports whether the response so far contains the token.
func (e *TokenEcho) IsInResponse() bool { return e != nil && (e.response.IsFound || e.deltas.IsFound) }

// NewCallerKey returns the key of the caller of x, for HasSentTokenInBody.
func NewCallerKey(x *engine.Exchange) factstore.Key { return x.NewCallerKey("caller", "") }

// HasSentTokenInBody reports whether this process observed caller sending its token in a request body.
func HasSentTokenInBody(c *engine.Check, caller factstore.Key) bool {
	return c.GetCache(callersWithTokenInBody).Contains(caller)
}
