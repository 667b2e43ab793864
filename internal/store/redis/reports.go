package redis

import (
	"context"
	"encoding/json/v2"
	"maps"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/platform/outfile"
)

const (
	reportPrefix   = keyPrefix + "report:"
	reportsKey     = keyPrefix + "reports"
	reportInterval = 2 * time.Second
	// reportTTL is how long the web UI still shows the findings of a stopped replica.
	reportTTL         = 24 * time.Hour
	maxReports        = 256
	maxReportFindings = 256
)

// queryTimeout is how long the web UI waits for Redis before it shows cached data. Tests raise it.
var queryTimeout = 500 * time.Millisecond

var publishReportScript = redis.NewScript(`
	local name, report, ttl, maxReports = unpack(ARGV)
	redis.call('SET', KEYS[1], report, 'PX', ttl)
	redis.call('ZADD', KEYS[2], redis.call('TIME')[1], name)
	redis.call('ZREMRANGEBYRANK', KEYS[2], 0, -maxReports - 1)
	return redis.call('PEXPIRE', KEYS[2], ttl)`)

// reportReplicator publishes the local report, and reads those of the other replicas on demand.
type reportReplicator struct {
	redis   *redis.Client
	options Options

	mu          sync.Mutex
	peerReports map[string]*report.Report
	fetchedAt   time.Time
}

// publishReport ignores errors: the next report includes this one, and the sync cycle logs the failure.
func (s *reportReplicator) publishReport() {
	localReport := *s.options.GetReport()
	localReport.Findings = localReport.Findings[:min(len(localReport.Findings), maxReportFindings)]
	name := s.options.Name
	publishReportScript.Run(context.Background(), s.redis, []string{reportPrefix + name, reportsKey}, name, encodeJSON(&localReport), reportTTL.Milliseconds(), maxReports)
}

func (s *reportReplicator) getMergedReport() *report.Report {
	reports := map[string]*report.Report{}
	s.mu.Lock()
	if time.Since(s.fetchedAt) >= reportInterval {
		if peerReports, err := s.fetchReports(); err == nil {
			s.peerReports = peerReports
		}
		s.fetchedAt = time.Now()
	}
	maps.Copy(reports, s.peerReports)
	s.mu.Unlock()
	reports[s.options.Name] = s.options.GetReport()
	return report.MergeReports(s.options.Name, reports)
}

func (s *reportReplicator) fetchReports() (map[string]*report.Report, error) {
	ctx, cancel := context.WithTimeout(context.Background(), queryTimeout)
	defer cancel()
	names, err := s.redis.ZRange(ctx, reportsKey, 0, -1).Result()
	if err != nil || len(names) == 0 {
		return nil, err
	}
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = reportPrefix + name
	}
	values, err := s.redis.MGet(ctx, keys...).Result()
	reports := map[string]*report.Report{}
	for i, value := range values {
		// An expired report is nil, and is skipped like a corrupt one.
		text, _ := value.(string)
		if r := new(report.Report); json.Unmarshal([]byte(text), r, outfile.JSONOptions) == nil {
			reports[names[i]] = r
		}
	}
	return reports, err
}
