//go:build linux

package main

import (
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// computeQuantile sorts values in place and returns quantile q by linear interpolation, or NaN if values is empty.
func computeQuantile(values []float64, q float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	integer, fraction := math.Modf(q * float64(len(values)-1))
	lowerIndex := int(integer)
	return values[lowerIndex] + fraction*(values[min(lowerIndex+1, len(values)-1)]-values[lowerIndex])
}

// results holds the trials of one workload, by proxy name.
type results struct {
	workload workload
	proxies  []proxy
	samples  map[string][]sample
	problems map[string][]string
}

func (r *results) add(p proxy, s sample, problems []string) {
	if s != nil {
		r.samples[p.getName()] = append(r.samples[p.getName()], s)
	}
	for _, problem := range problems {
		if !slices.Contains(r.problems[p.getName()], problem) {
			r.problems[p.getName()] = append(r.problems[p.getName()], problem)
		}
	}
}

// getQuantile returns quantile q of m over the rounds of the named proxy, or NaN if there are none. Delays are
// relative to the median of the direct connection.
func (r *results) getQuantile(name string, m metric, q float64) float64 {
	getRawQuantile := func(name string, q float64) float64 {
		var values []float64
		for _, s := range r.samples[name] {
			values = append(values, s[m])
		}
		return computeQuantile(values, q)
	}
	if m == medianDelay || m == tailDelay {
		return getRawQuantile(name, q) - getRawQuantile(direct, 0.5)
	}
	return getRawQuantile(name, q)
}

// getMedian returns the median of m. For findingCount it returns the maximum, because a finding in any round is a
// failure.
func (r *results) getMedian(name string, m metric) float64 {
	if m == findingCount {
		return r.getQuantile(name, m, 1)
	}
	return r.getQuantile(name, m, 0.5)
}

// evaluateTarget returns the value of m for p in the unit of t, and whether it meets t.
func (r *results) evaluateTarget(p proxy, m metric, t target) (measured, verdict string) {
	value, unit, peer := r.getMedian(p.getName(), m), "", t.peer
	if peer == probe {
		peer += p.buildSuffix
	}
	if peer != "" {
		value, unit = computeRatio(value, r.getMedian(peer, m)), "×"
	}
	switch {
	case math.IsNaN(value):
		return formatNumber(value), "not measured"
	case value < 0:
		verdict = "**void**: below the noise"
	case t.atLeast && value < t.bound, !t.atLeast && value > t.bound:
		verdict = "**missed**"
	case len(r.problems[p.getName()]) > 0:
		verdict = "**void**: see the note"
	default:
		verdict = "met"
	}
	return formatNumber(value) + unit, verdict
}

// computeRatio returns value/peerValue, or NaN if peerValue is not positive, which noise can cause for a delay.
func computeRatio(value, peerValue float64) float64 {
	if peerValue <= 0 {
		return math.NaN()
	}
	return value / peerValue
}

func (t target) String() string {
	switch {
	case t.peer != "":
		return fmt.Sprintf("at most %v× %s", t.bound, t.peer)
	case t.atLeast:
		return fmt.Sprintf("at least %v", t.bound)
	}
	return fmt.Sprintf("at most %v", t.bound)
}

// formatNumber formats v with three significant digits, or as an integer from 100 up.
func formatNumber(v float64) string {
	switch {
	case math.IsNaN(v):
		return "–"
	case math.Abs(v) >= 100:
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}

func (r *results) printTables(out io.Writer) {
	fmt.Fprintf(out, "\n### %s: %s\n", r.workload.name, r.workload.description)
	var metricRows, targets [][]string
	for _, row := range r.workload.rows {
		m := row.metric
		for _, p := range r.proxies {
			if p.kind == direct || len(r.samples[p.getName()]) == 0 {
				continue
			}
			var compared string
			if first := slices.IndexFunc(r.proxies, proxy.isProbe); first >= 0 && r.proxies[first].getName() != p.getName() {
				compared = formatNumber(computeRatio(r.getMedian(r.proxies[first].getName(), m), r.getMedian(p.getName(), m)))
			}
			valueRange := formatNumber(r.getQuantile(p.getName(), m, 0)) + " to " + formatNumber(r.getQuantile(p.getName(), m, 1))
			metricRows = append(metricRows, []string{string(m), p.getName(), formatNumber(r.getMedian(p.getName(), m)), valueRange, compared})
			for _, t := range row.targets {
				if p.isProbe() && p.kind != t.peer {
					measured, verdict := r.evaluateTarget(p, m, t)
					targets = append(targets, []string{p.getName() + ": " + string(m), t.String(), measured, verdict})
				}
			}
		}
	}
	printTable(out, []string{"Metric", "Proxy", "Median", "Range", "uhp-probe ÷ this"}, metricRows)
	printTable(out, []string{"Target", "Bound", "Measured", "Result"}, targets)
	for _, p := range r.proxies {
		for _, problem := range r.problems[p.getName()] {
			fmt.Fprintf(out, "\nNote: %s %s\n", p.getName(), strings.Join(strings.Fields(problem), " "))
		}
	}
}

func printTable(out io.Writer, header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	separator := make([]string, len(header))
	rows = append([][]string{header, separator}, rows...)
	for _, row := range rows {
		for i, cell := range row {
			separator[i] = strings.Repeat("-", max(len(separator[i]), len([]rune(cell))))
		}
	}
	fmt.Fprintln(out)
	for _, row := range rows {
		for i, cell := range row {
			fmt.Fprintf(out, "| %-*s ", len(separator[i]), cell)
		}
		fmt.Fprintln(out, "|")
	}
}

func printEnvironment(out io.Writer, o options, installed []proxy) {
	rows := [][]string{
		{"Machine", fmt.Sprintf("%d × %s, %.0f GB, %s", runtime.NumCPU(), readProcField("/proc/cpuinfo", "model name"), readProcBytes("/proc/meminfo", "MemTotal")/gb, runtime.GOARCH)},
		{"System", "Linux " + getKernelRelease() + ", " + runtime.Version()},
		{"Method", fmt.Sprintf("-rounds %d -duration %s -scale %d", o.roundCount, o.duration, o.scale)},
	}
	for _, p := range installed {
		switch {
		case p.missingProgram != "":
			rows = append(rows, []string{p.getName(), "skipped: " + p.missingProgram + " is not installed"})
		case p.kind == probe && len(o.binaries) > 1:
			rows = append(rows, []string{p.getName(), p.version + ", " + p.program})
		case p.kind == probe, p.kind != direct && !p.isProbe():
			rows = append(rows, []string{p.getName(), p.version})
		}
	}
	printTable(out, []string{"Setting", "Value"}, rows)
}
