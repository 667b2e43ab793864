package main

import (
	"bufio"
	"crypto/rand"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

// With this first argument, the test binary is a client for chaos. The second argument selects its behaviour.
const asChaosClient = "chaos-client"

func init() {
	if len(os.Args) < 3 || os.Args[1] != asChaosClient {
		return
	}
	if err := runChaosClient(os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func runChaosClient(behavior string) (err error) {
	key := rand.Text()
	for range 3 {
		if behavior == "new-key" {
			key = rand.Text()
		}
		var result streamResult
		err = result.runTask(key)
		switch {
		case behavior == "join-deltas":
			fmt.Print(result.deltas)
			return err
		case result.finalOutput != nil:
			return json.MarshalWrite(os.Stdout, result.finalOutput, json.Deterministic(true))
		case behavior == "hang":
			time.Sleep(time.Hour)
		}
		time.Sleep(result.retryAfter)
	}
	return errors.Join(err, errors.New("no terminal event"))
}

type streamResult struct {
	deltas      string
	finalOutput any
	retryAfter  time.Duration
}

func (r *streamResult) runTask(idempotencyKey string) error {
	request, _ := http.NewRequest(http.MethodPost, os.Getenv("UHP_BASE_URL")+"/v1/responses", strings.NewReader(`{"input":"sleep 0.05 seconds","stream":true}`))
	request.Header = http.Header{
		"Authorization": {"Bearer " + mockserver.DefaultToken}, "Content-Type": {"application/json"}, "Idempotency-Key": {idempotencyKey},
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		r.retryAfter = time.Duration(seconds) * time.Second
		return errors.New(response.Status)
	}
	return r.readEvents(response.Body)
}

func (r *streamResult) readEvents(body io.Reader) error {
	lines, data := bufio.NewScanner(body), ""
	for lines.Scan() {
		line := strings.TrimPrefix(lines.Text(), "\ufeff")
		if value, isData := strings.CutPrefix(line, "data:"); isData {
			data += value + "\n"
		}
		if line != "" || data == "" {
			continue
		}
		var event struct {
			Type     string         `json:"type"`
			Delta    string         `json:"delta"`
			Response map[string]any `json:"response"`
		}
		if err := json.Unmarshal([]byte(data), &event); err != nil {
			return err
		}
		switch data = ""; event.Type {
		case "response.output_text.delta":
			r.deltas += event.Delta
		case "response.completed":
			r.finalOutput = event.Response["output"]
		}
	}
	return lines.Err()
}
