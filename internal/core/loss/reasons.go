package loss

import "slices"

// Reason documents one argument of Counter.Add.
type Reason struct {
	// Name is the key in reports and the metric label. Scripts depend on it, so it must not change.
	Name string
	// Description states what was lost, and Action what the operator can do. Both are Markdown.
	Description, Action string
}

const (
	actionReportBug  = "Report the logged stack as a bug."
	actionReadStderr = "Read stderr faster, or redirect it to a file."
	actionFixedLimit = "None: the [limit](evaluation.md#limits) is fixed."
)

// Reasons lists every loss reason. A test compares it with the source, and `go generate` writes docs/losses.md from it.
//
//go:generate go test -run Golden . -update
var Reasons = slices.Concat(InspectionReasons, otherReasons)

// InspectionReasons lists the losses that leave UHP traffic uninspected. Each makes the verdict of a run incomplete, so
// it must not be counted for other traffic. Reports quote its Description, which therefore has no link.
var InspectionReasons = []Reason{
	{"inspection-size-limit", "A body or stream was not inspected further, because the body or one event exceeded 32 MiB.", actionFixedLimit},
	{"inspection-json-limit", "A body or event was not inspected, because its JSON was too deep or had too many values.", actionFixedLimit},
	{"inspection-expansion-limit", "A compressed body was not inspected further, because it expanded to too many bytes or events.", "Disable compression for the route."},
	{"inspection-memory-budget", "A body or event was not inspected, because the open exchanges had reserved their whole memory budget.", "Raise [`--memory-limit`](deployment.md#memory), or distribute the traffic over more replicas."},
	{"inspection-undecodable", "A body was not inspected, because its `Content-Encoding` is unsupported or its data is corrupt.", "Use gzip, deflate, brotli or zstd, and check the hop that compresses."},
	{"inspection-malformed-http", "An exchange was forwarded without inspection, because its response, or an earlier one on its connection, was not valid HTTP/1.", "Fix the server or the hop that the log names."},
	{"inspection-item-limit", "The later output items of a stream were not tracked, because of the item limit or the memory limit.", actionFixedLimit},
	{"har-body-missing", "A body was not inspected, because the HAR file omits or truncates it.", "Export the HAR file with content. In Playwright, use `content: 'embed'`, or keep the attached files beside it."},
	{"playback-unmatched", "A request got an error from playback, because the recording has no answer to it.", "Record again, or name the member that changes in [`--playback-ignore`](playback.md#matching)."},
	{"rule-panic", "A rule or collector panicked, so one of its hooks did not finish.", actionReportBug},
	{"observer-panic", "An observer panicked, so the rest of an exchange was forwarded without inspection.", actionReportBug},

	{"redis-unavailable", "A fact was not evaluated, because Redis was down, out of memory, or took over 2 s to respond.", "Check Redis and the network."},
	{"redis-queue-full", "A fact was not evaluated, because 32,768 were queued for Redis.", "Reduce the latency or the load of Redis."},
	{"redis-history-lost", "A fact was not evaluated, because its exchange began before other facts were lost.", "Fix the earlier loss, or the restart of Redis."},
	{"redis-unreadable", "A fact was not evaluated, because Redis has a related fact that this version cannot decode.", "Run the same version on all replicas."},
	{"replica-behind", "A fact was not evaluated, because another replica had not written to Redis for 5 s.", "Check that replica's load and its connection to Redis."},
}

// otherReasons lists the losses that do not affect the verdict.
var otherReasons = []Reason{
	{"inspection-timeline-limit", "The timeline of a stream lacks entries, because of the entry limit or the memory limit.", actionFixedLimit},

	{"log-exchange-dropped", "An exchange line was not logged, because 8,192 were queued for stderr.", "Use `--quiet`, or read stderr faster."},
	{"log-finding-dropped", "A finding was not logged, because 4,096 were queued. The report still has it.", actionReadStderr},
	{"log-repeat-dropped", "A repeat of a finding was not logged, because 8,192 were queued. The report still counts it.", actionReadStderr},
	{"log-notice-dropped", "A notice was not logged, because 1,024 were queued.", actionReadStderr},
	{"log-summary-dropped", "A summary was not logged, because 8 were queued.", actionReadStderr},
	{"log-write-failed", "Log entries were lost, because a write to stderr failed.", "Check the pipe or file behind stderr."},

	{"record-queue-full", "The recording of an exchange was truncated, because the queue for the disk had reached its [memory budget](deployment.md#memory).", "Record to a faster disk."},
	{"record-body-too-long", "The recording of an exchange was truncated, because a body other than an event stream exceeded 16 MiB.", "None: the limit is fixed."},
	{"record-memory-budget", "The recording of an exchange was truncated, because the open compressed bodies had reached their [memory budget](deployment.md#memory).", "Raise `--memory-limit`, or record fewer concurrent exchanges."},
	{"record-write-failed", "An exchange was not fully recorded, because a write failed. Later exchanges are still written.", "Check the free space and the permissions."},

	{"history-queue-full", "An exchange without findings was not stored, because its batch had reached its [memory budget](deployment.md#memory).", "Move the history to a faster disk."},
	{"history-finding-flood", "A repeat of a finding was not stored, because its batch had 1,024 of that finding or 4,096 in total.", "Fix the finding, or turn its rule off."},
	{"history-timeline-dropped", "A stream with a finding was stored without its timeline, because its batch had reached its [memory budget](deployment.md#memory).", "Move the history to a faster disk."},
	{"history-write-failed", "The findings and exchanges of a batch were not stored, because the write failed.", "Check the free space and the permissions."},

	{"redis-finding-flood", "A repeat of a finding was not sent to other replicas, because of the limit of 1,024 each half second. They still count it.", "Fix the finding, or turn its rule off."},

	{"otlp-queue-full", "A span was dropped, because 4,096 were queued, or 8,192 if it has a finding.", "Check the throughput of the OTLP collector."},
	{"otlp-export-failed", "A span was dropped, because the export of its batch failed.", "Check the OTLP endpoint and its credentials."},

	{"probe-queue-full", "A probe job was not started, because 128 of its kind were pending.", "None: the limit protects the server."},
	{"probe-hourly-cap", "A probe job was skipped, because its kind had reached the hourly limit for that server.", "None: the limit protects the server."},
	{"probe-request-cap", "A probe job stopped after 40 requests.", "Check the server for 429 and 503 responses, which are retried."},
	{"probe-backed-off", "A probe job stopped after five consecutive failures, or a `Retry-After` of over two minutes.", "Check the server's errors and rate limit."},
	{"probe-credential-refused", "A probe job stopped, because the server rejected the caller's credential with 401.", "Check whether the credential expires quickly or is valid for only one request."},
	{"probe-budget-unavailable", "A probe job was skipped, because the limits that replicas share in Redis could not be read.", "Check Redis and the network."},
	{"probe-unfinished", "A probe job was still pending at shutdown.", "Keep uhp-probe running longer after the last request."},
}
