package config

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"

	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
)

// validateConfig checks the settings that depend on one another.
func (c Command) validateConfig(cfg *Config) error {
	var errs []error
	rejectIf := func(isInvalid bool, message string) {
		if isInvalid {
			errs = append(errs, errors.New(message))
		}
	}
	rejectIf(slices.Contains(c.Groups, Proxy) && cfg.Upstream == nil && len(cfg.Intercept) == 0 && cfg.Playback == "",
		"nothing to inspect: give --upstream URL, or --intercept HOST for the forward proxy")
	if cfg.Playback != "" {
		rejectIf(cfg.Upstream != nil, "playback takes the place of upstream; give only one of them")
		rejectIf(cfg.Active || cfg.ActiveDryRun, "active cannot be used with playback, which has no server to probe")
		rejectIf(cfg.Redis != "", "redis cannot be used with playback, whose repeated IDs would cause findings on other replicas")
	}
	rejectIf((cfg.TLSCert == "") != (cfg.TLSKey == ""), "tls-cert and tls-key must be given together")
	rejectIf((cfg.UpstreamCert == "") != (cfg.UpstreamKey == ""), "upstream-cert and upstream-key must be given together")
	rejectIf(cfg.Admin != "" && cfg.AdminToken == "" && !isLoopback(cfg.Admin),
		"admin is not a loopback address, so it needs a token: set "+envPrefix+"ADMIN_TOKEN")
	rejectIf(cfg.MemoryLimit != 0 && cfg.MemoryLimit < memlimit.MinProcessLimit,
		fmt.Sprintf("memory-limit must be at least %dMiB", memlimit.MinProcessLimit>>20))
	rejectIf(cfg.SecondToken != "" && cfg.Upstream == nil, "second-token needs upstream, the only server that it is sent to")

	if cfg.Record != "" {
		_, err := os.Stat(filepath.Dir(cfg.Record))
		rejectIf(err != nil, fmt.Sprintf("cannot record to %s: %v", quoteInput(cfg.Record), unwrapPathError(err)))
	}

	// The baseline is not listed: it is read at start-up, and overwriting it is how it is updated.
	inputs := []string{cfg.File, cfg.Playback, cfg.UpstreamCA, cfg.UpstreamCert, cfg.UpstreamKey, cfg.TLSCert, cfg.TLSKey}
	return errors.Join(append(errs,
		CheckNoOverwrite(append(inputs, cfg.Record), "report", cfg.Reports...), CheckNoOverwrite(inputs, "record", cfg.Record))...)
}

// CheckNoOverwrite returns an error if one of the outputs of a setting is also one of the inputs.
func CheckNoOverwrite(inputs []string, setting string, outputs ...string) error {
	for _, output := range outputs {
		if output != "" && slices.ContainsFunc(inputs, func(path string) bool { return isSameFile(path, output) }) {
			return fmt.Errorf("%s %s would overwrite a file that the command also uses", setting, quoteInput(output))
		}
	}
	return nil
}

func isLoopback(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

// isSameFile also detects links and case-insensitive names if the file exists.
func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	absA, errA := filepath.Abs(a)
	absB, errB := filepath.Abs(b)
	return errA == nil && errB == nil && absA == absB
}
