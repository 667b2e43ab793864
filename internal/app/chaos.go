package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/uhp-probe/uhp-probe/config"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/output/admin"
	"github.com/uhp-probe/uhp-probe/internal/output/console"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/probes/chaos"
	"github.com/uhp-probe/uhp-probe/proxy/ca"
)

// maxLineCount limits a quoted output of the command. It includes the message above a Node.js stack trace.
const maxLineCount = 15

// ChaosOptions configures RunChaos.
type ChaosOptions struct {
	Argv      []string
	Scenarios []chaos.Scenario
	// Timeout limits each run against playback. 0 selects a limit from the duration of the control.
	Timeout        time.Duration
	ControlTimeout time.Duration
	// ExecFlags are the arguments with which exec reaches the same server.
	ExecFlags []string
}

// A chaosSession is one invocation of chaos. Its pipeline evaluates the control run and writes the reports.
type chaosSession struct {
	*pipeline
	options   ChaosOptions
	authority *ca.Authority
	// baseConfig is the configuration before playback has changed it.
	baseConfig config.Config
	secrets    secretCollector
}

// RunChaos tests the command options.Argv under each scenario, and returns the exit status.
func RunChaos(ctx context.Context, cfg *config.Config, options ChaosOptions, stdout, stderr io.Writer) int {
	// The command is in another session and the recording must be deleted, so no signal may terminate this process.
	signals := []os.Signal{syscall.SIGQUIT}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(ctx, signals...)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	c := &chaosSession{pipeline: newPipeline(cfg, describeTarget(cfg), stderr), options: options, baseConfig: *cfg}
	result, err := c.runSuite(ctx)
	if failure, ok := errors.AsType[*chaos.ControlError](err); ok {
		err = errors.Join(err, c.describeOutput("stdout", &failure.Run.Stdout), c.describeOutput("stderr", &failure.Run.Stderr))
	}
	r := c.buildReport()
	if err != nil {
		// A report of an earlier run must not remain.
		r.SetScenarios(report.Control{}, nil)
		return c.closeWithStatus(0, errors.Join(err, c.writeReports(r)))
	}

	stderrByName := map[string]string{}
	for i := range result.Scenarios {
		if s := &result.Scenarios[i]; s.Outcome == report.Fail {
			s.Reproduce, stderrByName[s.Name] = c.formatExecCommand(s.Inject), c.getLastLines(&result.Runs[i].Stderr)
		}
	}
	r.SetScenarios(result.Control, result.Scenarios)
	// Closing flushes the progress lines, which precede the table.
	status := c.closeWithStatus(getExitStatus(r), c.writeReports(r))
	if console.PrintScenarios(stdout, r, stderrByName) != nil || ctx.Err() != nil {
		return ExitCouldNotRun
	}
	return status
}

func (c *chaosSession) runSuite(ctx context.Context) (_ *chaos.Result, err error) {
	c.outputs = c.outputs[:1] // the console shows no exchange or finding
	if err := c.openAdmin(admin.Options{}); err != nil {
		return nil, err
	}
	if c.authority, err = ca.Load(c.config.StateDir); err != nil {
		return nil, fmt.Errorf("the command needs a CA to trust: %w", err)
	}
	deleteRecording := func() {}
	if c.config.Playback == "" && c.config.Record == "" {
		// The recording has prompts and output. Only this user can enter the directory.
		directory, err := os.MkdirTemp("", "uhp-probe-chaos-")
		if err != nil {
			return nil, fmt.Errorf("cannot create the directory for the recording: %w", err)
		}
		deleteRecording = func() { _ = os.RemoveAll(directory) }
		defer deleteRecording()
		c.config.Record = filepath.Join(directory, "control.jsonl")
	}
	control, err := c.runControl(ctx)
	if err != nil {
		return nil, err
	}

	playbackConfig := c.baseConfig
	if playbackConfig.Playback == "" {
		playbackConfig.Playback, playbackConfig.Record = c.config.Record, ""
	}
	source, err := loadPlayback(&playbackConfig)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	// On Unix the open file remains readable, so from here on even SIGKILL leaves no recording.
	deleteRecording()

	suite := chaos.Suite{Scenarios: c.options.Scenarios, Timeout: c.options.Timeout, Logf: c.logProgress}
	suite.RunCommand = func(ctx context.Context, inject string, timeout time.Duration) (*chaos.Run, error) {
		p := newPipeline(new(playbackConfig), "", io.Discard)
		defer p.closeWithStatus(0, nil)
		p.playbackSource = source
		return c.runCommand(ctx, p, inject, timeout)
	}
	return suite.RunScenarios(ctx, control)
}

// runControl runs the command without a fault. It returns an error unless scenarios can be compared with that run.
func (c *chaosSession) runControl(ctx context.Context) (*chaos.Run, error) {
	c.logProgress("running the control")
	control, err := c.runCommand(ctx, c.pipeline, "", c.options.ControlTimeout)
	if err != nil {
		return nil, err
	}
	if err := chaos.CheckControl(control); err != nil {
		return nil, err
	}
	r := c.buildReport()
	if r.Exchanges.UHP == 0 {
		return nil, errors.New(explainNoTraffic(r.Exchanges))
	}
	if r.Coverage.Succeeded == 0 {
		return nil, fmt.Errorf("the control run failed: %s", strings.Join(r.ListIncompleteSummaries(), "; "))
	}
	for reason := range r.Losses {
		if strings.HasPrefix(reason, "record-") {
			return nil, fmt.Errorf("the recording of the control run is incomplete (%s), so it cannot be played back", reason)
		}
	}
	c.logProgress("the control passed in %s, with %s against %s; every other run uses playback",
		sanitize.RoundDuration(control.Duration), english.Plural(control.RequestCount, "UHP request", ""), c.target)
	return control, nil
}

func (c *chaosSession) logProgress(format string, args ...any) {
	if !c.config.Quiet {
		c.console.Infof(format, args...)
	}
}

func (c *chaosSession) getLastLines(output *chaos.Output) string {
	return c.secrets.redactText(output.GetLastLines(maxLineCount))
}

// describeOutput returns the end of a stream as an error, or nil if the stream is empty.
func (c *chaosSession) describeOutput(name string, output *chaos.Output) error {
	if text := c.getLastLines(output); text != "" {
		return fmt.Errorf("its %s ends with:\n  %s", name, strings.ReplaceAll(text, "\n", "\n  "))
	}
	return nil
}
