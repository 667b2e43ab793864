package main

import (
	"errors"
	"fmt"
	"slices"
)

const mebibyte = 1 << 20

// gauges are the metrics that must not grow: the value in the last window may exceed that in the middle window by
// at most 10% plus tolerance.
var gauges = []struct {
	title, metric   string
	unit, tolerance float64
}{
	{"resident MiB", residentMetric, mebibyte, 16},
	// The GC target is twice the live heap and, unlike the heap size, excludes garbage.
	{"live heap MiB", "go_memstats_next_gc_bytes", 2 * mebibyte, 2},
	{"goroutines", "go_goroutines", 1, 16},
	{"descriptors", "process_open_fds", 1, 8},
}

const windowCount = 5

func checkGrowth(samples []sample) error {
	if len(samples) < windowCount {
		return fmt.Errorf("collected %d samples, expected at least %d; increase -for", len(samples), windowCount)
	}
	var errs []error
	fmt.Printf("%-14s %-36s %s\n", "", "lower quartile in each fifth", "peak")
	for _, g := range gauges {
		var quartiles []float64
		for i := range windowCount {
			// The lower quartile ignores transient peaks, but rises with a leak.
			window := getSortedValues(samples[i*len(samples)/windowCount:(i+1)*len(samples)/windowCount], g.metric)
			quartiles = append(quartiles, window[len(window)/4]/g.unit)
		}
		fmt.Printf("%-14s %6.0f %.0f\n", g.title, quartiles, getPeak(samples, g.metric)/g.unit)
		switch middle, last := quartiles[windowCount/2], quartiles[windowCount-1]; {
		case middle == 0:
			errs = append(errs, fmt.Errorf("/metrics has no %s", g.metric))
		case last > middle*1.1+g.tolerance:
			errs = append(errs, fmt.Errorf("%s grew from %.0f to %.0f", g.title, middle, last))
		}
	}
	last := samples[len(samples)-1]
	fmt.Printf("%d exchanges, %d findings, %.0f s of CPU, losses %v\n", last.sumSeries("uhp_probe_exchanges_total"),
		last.sumSeries("uhp_probe_findings_total"), last["process_cpu_seconds_total"], last.getSeries(lossMetric))
	return errors.Join(errs...)
}

func getSortedValues(samples []sample, metric string) (values []float64) {
	for _, s := range samples {
		values = append(values, s[metric])
	}
	slices.Sort(values)
	return values
}

func getPeak(samples []sample, metric string) float64 {
	return slices.Max(getSortedValues(samples, metric))
}
