package ca

import (
	"crypto/ecdsa"
	"crypto/x509"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
)

func mustLoad(t *testing.T, dir string) *Authority {
	t.Helper()
	authority, err := Load(dir)
	testenv.RequireNoError(t, err)
	return authority
}

// readFile returns "" for a file that does not exist.
func readFile(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

// The key in testdata was generated for this test, and nothing trusts it.
func TestLoadReadsRelease1Files(t *testing.T) {
	// The fake clock keeps the sample from expiring.
	synctest.Test(t, func(t *testing.T) {
		const dir = "testdata/release-1"
		testenv.AssertEqual(t, readFile(filepath.Join(dir, "ca.pem")), string(mustLoad(t, dir).EncodePEM()))
	})
}

func TestLoadConcurrentlyCreatesOneCA(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	var group errgroup.Group
	authorities := make([]*Authority, 8)
	for i := range authorities {
		group.Go(func() (err error) {
			authorities[i], err = Load(dir)
			return err
		})
	}
	testenv.RequireNoError(t, group.Wait())
	for _, authority := range authorities {
		testenv.AssertEqual(t, readFile(filepath.Join(dir, certFileName)), string(authority.EncodePEM()))
		testenv.AssertEqual(t, "P-256", authority.KeyPair.PrivateKey.(*ecdsa.PrivateKey).Params().Name)
	}
	entries, _ := os.ReadDir(dir)
	testenv.AssertEqual(t, 2, len(entries))
	if info, _ := os.Stat(filepath.Join(dir, keyFileName)); runtime.GOOS != "windows" {
		testenv.AssertEqual(t, 0o600, info.Mode())
	}
	testenv.AssertNotContains(t, string(mustLoad(t, t.TempDir()).EncodePEM()), string(authorities[0].EncodePEM()))
}

func TestLoadCompletesCAAfterCrash(t *testing.T) {
	dir := t.TempDir()
	before := mustLoad(t, dir)
	testenv.RequireNoError(t, os.Remove(before.Path))
	testenv.RequireNoError(t, mustLoad(t, dir).KeyPair.Leaf.CheckSignatureFrom(before.KeyPair.Leaf))
}

func TestLoadRejectsAndKeepsDamagedFiles(t *testing.T) {
	otherCert := string(mustLoad(t, t.TempDir()).EncodePEM())
	for expected, damage := range map[string]func(cert, key string){
		"PEM data in certificate": func(cert, _ string) { testenv.WriteFile(t, cert, "") },
		"PEM data in key":         func(_, key string) { testenv.WriteFile(t, key, "junk") },
		"does not match":          func(cert, _ string) { testenv.WriteFile(t, cert, otherCert) },
		"open ":                   func(_, key string) { os.Remove(key) },
		"holds no EC private key": func(cert, key string) { os.Remove(cert); testenv.WriteFile(t, key, "") },
	} {
		dir := t.TempDir()
		cert, key := mustLoad(t, dir).Path, filepath.Join(dir, keyFileName)
		damage(cert, key)
		damaged := readFile(cert) + readFile(key)
		_, err := Load(dir)
		testenv.AssertContains(t, fmt.Sprint(err), expected, key, regenerateHint)
		testenv.AssertEqual(t, damaged, readFile(cert)+readFile(key))
	}
}

func TestLoadRejectsExpiredCA(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		time.Sleep(time.Until(mustLoad(t, dir).KeyPair.Leaf.NotAfter) + time.Second)
		_, err := Load(dir)
		testenv.AssertContains(t, fmt.Sprint(err), "expired on")
	})
}

func TestUpstreamTrustsCAInEveryFileEncoding(t *testing.T) {
	authority, path := mustLoad(t, t.TempDir()), filepath.Join(t.TempDir(), "roots.pem")
	text := string(authority.EncodePEM())
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	expected, _ := x509.SystemCertPool()
	expected.AddCert(authority.KeyPair.Leaf)
	for name, content := range map[string]string{"BOM": "\ufeff" + text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "UTF-16": utf16} {
		testenv.WriteFile(t, path, content)
		if config, err := upstream.LoadTLSConfig(path, "", ""); err != nil || !config.RootCAs.Equal(expected) {
			t.Errorf("%s: the CA is not trusted: %v", name, err)
		}
	}
	testenv.WriteFile(t, path, string(authority.KeyPair.Leaf.Raw))
	_, err := upstream.LoadTLSConfig(path, "", "")
	testenv.AssertContains(t, fmt.Sprint(err), path+" holds no PEM certificate")
}
