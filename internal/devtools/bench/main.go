//go:build linux

// Bench measures the overhead of uhp-probe and of other proxies, and prints Markdown tables.
//
//	go run ./internal/devtools/bench                                  the headline workloads
//	go run ./internal/devtools/bench -quick                           the same in seconds, as a check
//	go run ./internal/devtools/bench -workloads wide -scale 10
//	go run ./internal/devtools/bench -binary old -binary new -proxies uhp-probe,caddy
//	go run ./internal/devtools/bench -workloads reads -duration 1m -against 127.0.0.1:8787
//
// The exit status is 1 if a trial failed or uhp-probe skipped work. A missed target does not change it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/netip"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

type options struct {
	workloads, proxies string
	binaries           []string
	roundCount, scale  int
	duration           time.Duration
	// against is the address of a proxy that the user runs, with origin as its upstream.
	against, origin netip.AddrPort
}

// A benchmark is one run of this program.
type benchmark struct {
	options
	dir string
}

// roles are the entry points of the subprocesses, by their first argument.
var roles = map[string]func(argument string) error{"origin": serveOrigin, "client": runClient, "hog": burnCPU}

func main() {
	log.SetFlags(0)
	var err error
	if len(os.Args) == 3 && roles[os.Args[1]] != nil {
		err = roles[os.Args[1]](os.Args[2])
	} else {
		err = runBenchmark(parseFlags())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func parseFlags() options {
	var o options
	flag.StringVar(&o.workloads, "workloads", "headline", "headline, wide, all, or any of: "+strings.Join(listWorkloadNames(), ","))
	flag.StringVar(&o.proxies, "proxies", "", "only these, of: "+strings.Join(listProxyNames(), ","))
	flag.Func("binary", "a uhp-probe to measure instead of a build of the checkout; repeatable", func(path string) error {
		path, err := filepath.Abs(path)
		o.binaries = append(o.binaries, path)
		return err
	})
	flag.IntVar(&o.roundCount, "rounds", 3, "trials of each proxy")
	flag.IntVar(&o.scale, "scale", 1, "1 for the usual sizes, 10 for ten times those")
	flag.DurationVar(&o.duration, "duration", 3*time.Second, "the length of a paced load; an unpaced load takes half of it")
	flag.TextVar(&o.against, "against", netip.AddrPort{}, "only send the load to the proxy at this loopback `address`, to profile it")
	flag.TextVar(&o.origin, "origin", netip.MustParseAddrPort("127.0.0.1:8790"), "the origin's `address` with -against")
	quick := flag.Bool("quick", false, "one round of half a second")
	flag.Parse()
	if *quick {
		o.roundCount, o.duration = 1, time.Second/2
	}
	return o
}

func (o options) validateFlags() error {
	switch {
	case flag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; name workloads with -workloads", flag.Arg(0))
	case o.roundCount < 1 || o.roundCount > 100:
		return errors.New("-rounds must be from 1 to 100")
	case o.scale != 1 && o.scale != 10:
		return errors.New("-scale must be 1 or 10")
	case o.duration < 200*time.Millisecond || o.duration > 10*time.Minute:
		return errors.New("-duration must be from 200ms to 10m")
	case !o.origin.Addr().IsLoopback(), o.against.IsValid() && !o.against.Addr().IsLoopback():
		return errors.New("-against and -origin must be on loopback")
	}
	for name := range strings.SplitSeq(o.proxies, ",") {
		if name != "" && !slices.Contains(listProxyNames(), name) {
			return fmt.Errorf("unknown proxy %q in -proxies; valid names are %s", name, strings.Join(listProxyNames(), ", "))
		}
	}
	return nil
}

func runBenchmark(o options) error {
	selected, err := selectWorkloads(o)
	if err = errors.Join(err, o.validateFlags()); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	b := &benchmark{options: o}
	if b.dir, err = os.MkdirTemp("", "uhp-probe-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if o.against.IsValid() {
		return b.runLoadOnly(ctx, selected)
	}
	installed, err := b.findProxies(ctx, selected)
	if err != nil {
		return err
	}
	printEnvironment(os.Stdout, o, installed)
	allValid := true
	for _, w := range selected {
		r := b.compareProxies(ctx, w, installed)
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		r.printTables(os.Stdout)
		allValid = allValid && len(r.problems) == 0
	}
	if !allValid {
		return errors.New("some trials failed or skipped work; see the notes under the tables")
	}
	return nil
}

// compareProxies runs w through each proxy in every round. The order rotates, so that drift in machine performance
// affects all proxies equally.
func (b *benchmark) compareProxies(ctx context.Context, w workload, installed []proxy) *results {
	r := &results{workload: w, samples: map[string][]sample{}, problems: map[string][]string{}}
	for _, p := range installed {
		if p.missingProgram == "" && slices.Contains(w.proxies, p.kind) {
			r.proxies = append(r.proxies, p)
		}
	}
	for round := range b.roundCount {
		for i := 0; i < len(r.proxies) && ctx.Err() == nil; i++ {
			p := r.proxies[(i+round)%len(r.proxies)]
			log.Printf("%s, round %d of %d: %s", w.name, round+1, b.roundCount, p.getName())
			s, problems := b.runTrial(ctx, w, p)
			r.add(p, s, problems)
		}
	}
	return r
}

// runLoadOnly sends one workload through a proxy that the user runs.
func (b *benchmark) runLoadOnly(ctx context.Context, selected []workload) error {
	if len(selected) != 1 || selected[0].runOffline != nil || selected[0].load.TunnelProtocol != "" {
		return errors.New("-against takes one workload, of those that send plain HTTP through a proxy")
	}
	t := &trial{benchmark: b, workload: selected[0], dir: b.dir, address: b.against.String(), sample: sample{}}
	defer t.stopAll()
	if err := t.startOrigin(ctx, b.origin.String()); err != nil {
		return err
	}
	log.Printf("the origin is %s; waiting for the proxy on %s", t.getOriginURL(), t.address)
	if err := waitForListener(ctx, t.address, nil); err != nil {
		return err
	}
	err := t.runClientSteps(ctx)
	if err == nil {
		log.Printf("%d exchanges, %d events and %d bytes arrived intact", t.stats.ExchangeCount, t.stats.EventCount, t.stats.ByteCount)
	}
	return err
}
