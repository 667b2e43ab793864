// Soak runs full-size faults through a uhp-probe binary on loopback, and fails if its resource use is not bounded.
//
//	go run ./internal/devtools/soak BINARY            # ten minutes of mixed faults
//	go run ./internal/devtools/soak -bursts . BINARY  # each fault separately, from many clients
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	duration := flag.Duration("for", 10*time.Minute, "duration of the soak test")
	pattern := flag.String("bursts", "", "instead of soaking, run the bursts whose names match this `regexp`")
	idCount := flag.Int64("ids", 1_000_000, "requests in the burst of distinct ids and routes")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: soak [flags] BINARY")
		flag.PrintDefaults()
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if *pattern == "" {
		err = runSoak(ctx, flag.Arg(0), *duration)
	} else {
		err = runBursts(ctx, flag.Arg(0), *pattern, *idCount)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "FAIL:", err)
		os.Exit(1)
	}
}
