package testenv

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// GetFreeAddress returns an unused loopback address, for a program that cannot listen on port 0.
func GetFreeAddress(t testing.TB) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	return l.Addr().String()
}

// StartServer starts cmd and returns once it accepts connections on address. It runs
// until the test ends, or until stop is called.
func StartServer(t testing.TB, cmd *exec.Cmd, address string) (stop func()) {
	t.Helper()
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // an early exit is reported below, and stop causes any later one
		close(exited)
	}()
	stop = func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		select {
		case <-exited:
		case <-time.After(5 * time.Second):
			_ = cmd.Process.Kill()
			<-exited
		}
	}
	t.Cleanup(stop)
	for deadline := time.After(30 * time.Second); ; {
		if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			return stop
		}
		select {
		case <-exited:
			t.Fatalf("%s exited: %s", cmd.Path, &output)
		case <-deadline:
			t.Fatalf("%s does not listen on %s", cmd.Path, address)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// StartNginx starts nginx in front of upstream, with directives in its location block, and returns its URL.
func StartNginx(t testing.TB, upstream, directives string) string {
	t.Helper()
	program, dir, address := FindProgram(t, "nginx"), t.TempDir(), GetFreeAddress(t)
	config := WriteFile(t, filepath.Join(dir, "nginx.conf"), fmt.Sprintf(`
		daemon off; master_process off; pid nginx.pid;
		events {}
		http {
			access_log off;
			client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
			server { listen %s; location / { proxy_pass %s; %s } }
		}`, address, upstream, directives))
	StartServer(t, exec.Command(program, "-p", dir, "-c", config, "-e", "stderr"), address)
	return "http://" + address
}

// StartCaddy starts Caddy in front of upstream, with directives in its site block and
// options in its reverse_proxy block, and returns its URL.
func StartCaddy(t testing.TB, upstream, directives, options string) string {
	t.Helper()
	program, dir, address := FindProgram(t, "caddy"), t.TempDir(), GetFreeAddress(t)
	config := WriteFile(t, filepath.Join(dir, "Caddyfile"), fmt.Sprintf(`
		{
			admin off
			auto_https off
			persist_config off
			grace_period 1ms
		}
		http://%s {
			bind 127.0.0.1
			%s
			reverse_proxy %s {
				%s
			}
		}`, address, directives, upstream, options))
	cmd := exec.Command(program, "run", "--config", config, "--adapter", "caddyfile")
	cmd.Env = append(os.Environ(), "HOME="+dir, "XDG_DATA_HOME="+dir, "XDG_CONFIG_HOME="+dir)
	StartServer(t, cmd, address)
	return "http://" + address
}

// StartHAProxy starts HAProxy in front of upstream, with directives in its listen section, and returns its URL.
func StartHAProxy(t testing.TB, upstream string, directives ...string) string {
	t.Helper()
	program, address := FindProgram(t, "haproxy"), GetFreeAddress(t)
	config := WriteFile(t, filepath.Join(t.TempDir(), "haproxy.cfg"), fmt.Sprintf(`
		global
			maxconn 100
			nbthread 1
		defaults
			mode http
			timeout connect 1m
			timeout client 1m
			timeout server 1m
		listen hop
			bind %s
			server upstream %s
			%s
`, address, strings.TrimPrefix(upstream, "http://"), strings.Join(directives, "\n")))
	StartServer(t, exec.Command(program, "-db", "-f", config), address)
	return "http://" + address
}

// WriteFile writes content to path and returns path.
func WriteFile(t testing.TB, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
