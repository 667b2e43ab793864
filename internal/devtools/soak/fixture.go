package main

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/proxy/ca"
)

// A proxyFixture is a uhp-probe process, with history and recording enabled, in front of one handler.
type proxyFixture struct {
	endpoints [2]endpoint
	adminURL  string
	// closers run in reverse order.
	closers []func() error
}

// An endpoint is the client and base URL for one proxy mode: reverse or forward.
type endpoint struct {
	client *http.Client
	origin string
}

// runWithProxy starts a proxyFixture and calls run. It also returns an error if the proxy does not exit cleanly.
func runWithProxy(binary string, handler http.Handler, run func(*proxyFixture) error, args ...string) error {
	f := new(proxyFixture)
	err := f.startServers(binary, handler, args)
	if err == nil {
		err = run(f)
	}
	for _, stop := range slices.Backward(f.closers) {
		err = errors.Join(err, stop())
	}
	return err
}

func (f *proxyFixture) startServers(binary string, handler http.Handler, args []string) error {
	dir, err := os.MkdirTemp("", "uhp-soak")
	if err != nil {
		return err
	}
	httpServer, tlsServer := httptest.NewServer(handler), httptest.NewUnstartedServer(handler)
	tlsServer.Config.ErrorLog = log.New(io.Discard, "", 0)
	tlsServer.StartTLS()
	f.closers = append(f.closers, func() error {
		httpServer.Close()
		tlsServer.Close()
		return os.RemoveAll(dir)
	})
	authority, err := ca.Load(dir)
	if err != nil {
		return err
	}
	originCA := filepath.Join(dir, "origin.pem")
	if err := os.WriteFile(originCA, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: tlsServer.Certificate().Raw}), 0o600); err != nil {
		return err
	}
	adminListener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	f.adminURL = "http://" + adminListener.Addr().String()
	adminListener.Close()

	proxyURL, err := f.startProcess(binary, append([]string{
		"run", "--listen", "127.0.0.1:0", "--admin", adminListener.Addr().String(), "--fail-on", "never",
		"--upstream", httpServer.URL, "--intercept", tlsServer.Listener.Addr().String(), "--upstream-ca", originCA,
		"--state-dir", dir, "--history-max-size", "16MiB", "--record", filepath.Join(dir, "traffic.jsonl"), "--record-max-size", "32MiB",
	}, args...))
	if err != nil {
		return err
	}
	tlsConfig := &tls.Config{RootCAs: x509.NewCertPool()}
	tlsConfig.RootCAs.AppendCertsFromPEM(authority.EncodePEM())
	const maxIdleConns, timeout = 16, 5 * time.Minute
	f.endpoints = [2]endpoint{
		{&http.Client{Timeout: timeout, Transport: &http.Transport{MaxIdleConnsPerHost: maxIdleConns}}, proxyURL.String()},
		{&http.Client{Timeout: timeout, Transport: &http.Transport{MaxIdleConnsPerHost: maxIdleConns, Proxy: http.ProxyURL(proxyURL), TLSClientConfig: tlsConfig}}, tlsServer.URL},
	}
	return nil
}

func (f *proxyFixture) startProcess(binary string, args []string) (*url.URL, error) {
	cmd := exec.Command(binary, args...)
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	f.closers = append(f.closers, func() error {
		defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
		return errors.Join(cmd.Process.Signal(os.Interrupt), cmd.Wait())
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("%s %s did not start: %w", binary, strings.Join(args, " "), err)
	}
	return url.Parse(strings.TrimSpace(strings.TrimPrefix(line, "uhp-probe-url=")))
}

// getAdmin copies the response body for path on the admin listener to out.
func (f *proxyFixture) getAdmin(ctx context.Context, path string, out io.Writer) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, f.adminURL+path, nil)
	if err != nil {
		return err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", path, resp.Status)
	}
	_, err = io.Copy(out, resp.Body)
	return err
}

// A sample maps the name and labels of each series in /metrics to its value.
type sample map[string]float64

const residentMetric = "process_resident_memory_bytes"

func (f *proxyFixture) scrapeMetrics(ctx context.Context) (sample, error) {
	var text strings.Builder
	err := f.getAdmin(ctx, "/metrics", &text)
	s := sample{}
	for line := range strings.Lines(text.String()) {
		if i := strings.LastIndexByte(line, ' '); i > 0 && line[0] != '#' {
			s[line[:i]], _ = strconv.ParseFloat(strings.TrimSpace(line[i:]), 64)
		}
	}
	return s, err
}

// collectSamples scrapes /metrics once per interval until ctx is done.
func (f *proxyFixture) collectSamples(ctx context.Context, interval time.Duration) (samples []sample, err error) {
	err = repeatAtInterval(ctx, interval, func(int) error {
		s, err := f.scrapeMetrics(ctx)
		if err == nil {
			samples = append(samples, s)
		}
		return err
	})
	return samples, err
}

// getSeries returns the series of the named metric, keyed by their labels.
func (s sample) getSeries(name string) map[string]int64 {
	series := map[string]int64{}
	for key, value := range s {
		if labels, ok := strings.CutPrefix(key, name+"{"); ok {
			series[strings.TrimSuffix(labels, "}")] = int64(value)
		}
	}
	return series
}

func (s sample) sumSeries(name string) (total int64) {
	for _, n := range s.getSeries(name) {
		total += n
	}
	return total
}

// repeatAtInterval calls action with n = 0, 1, ..., at most once per interval, until it fails or ctx is done.
func repeatAtInterval(ctx context.Context, interval time.Duration, action func(n int) error) error {
	ticks := time.Tick(interval)
	for n := 0; ctx.Err() == nil; n++ {
		if err := action(n); err != nil && ctx.Err() == nil {
			return err
		}
		select {
		case <-ticks:
		case <-ctx.Done():
		}
	}
	return nil
}
