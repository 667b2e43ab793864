package mockserver_test

import (
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

func TestOpenAISDKStreamsAndFetchesTask(t *testing.T) {
	server, err := mockserver.New(mockserver.Options{TaskDuration: time.Millisecond})
	testenv.RequireNoError(t, err)
	defer server.Close()
	httpServer := httptest.NewTestServer(t, server)
	client := openai.NewClient(option.WithBaseURL("https://lab.invalid/v1/"), option.WithAPIKey(mockserver.DefaultToken), option.WithHTTPClient(httpServer.Client()))

	stream := client.Responses.NewStreaming(t.Context(), responses.ResponseNewParams{
		Model: "lab-large", Input: responses.ResponseNewParamsInputUnion{OfString: openai.String("Hello.")},
	})
	defer stream.Close()
	var text strings.Builder
	var id string
	for stream.Next() {
		switch e := stream.Current(); e.Type {
		case "response.output_text.delta":
			text.WriteString(e.Delta)
		case "response.completed":
			id = e.Response.ID
		}
	}
	testenv.RequireNoError(t, stream.Err())
	fetched, err := client.Responses.Get(t.Context(), id, responses.ResponseGetParams{})
	testenv.RequireNoError(t, err)
	if text.Len() == 0 || fetched.OutputText() != text.String() {
		t.Errorf("streamed %q, fetched %q", text.String(), fetched.OutputText())
	}
}
