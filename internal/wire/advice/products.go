package advice

// A fault is a kind of misconfiguration for which a product may have a setting.
type fault int

const (
	buffering fault = iota
	compression
	idleTimeout
	totalDeadline
	firstByteDeadline
	bodySize
	// withheldEvents: the server delays its events, and no hop buffers them.
	withheldEvents
	// connectionReset: a stream was closed at a time that matches no timeout.
	connectionReset
	// upstreamFailure: a hop got no response from the next one, and no timeout explains that.
	upstreamFailure
	// upstreamTimeout: the same after a typical timeout, which is not that of the hop that reports it.
	upstreamTimeout
	// rejection: a firewall or rate limiter of a hop responded instead of the server.
	rejection
)

// settings maps a fault to the change that fixes it, as an imperative clause.
type settings map[fault]string

var nginx = &Product{
	Name: "nginx", IsIntermediary: true, buffersByDefault: true,
	signatures: []signature{{header: "Server", substring: "nginx"}, {header: "Server", substring: "openresty"}},
	settings: settings{
		buffering:         "set `proxy_buffering off;` on every nginx on the way (with ingress-nginx, the annotation `nginx.ingress.kubernetes.io/proxy-buffering: \"off\"`)",
		compression:       "take `text/event-stream` out of `gzip_types`, or set `proxy_buffering off;`",
		idleTimeout:       "raise `proxy_read_timeout` (default 60 s)",
		firstByteDeadline: "raise `proxy_read_timeout` (default 60 s)",
		bodySize:          "raise `client_max_body_size` (default 1 MiB; with ingress-nginx, the annotation `nginx.ingress.kubernetes.io/proxy-body-size`)",
	},
}

var nextJS = &Product{
	Name: "Next.js", honorsNoTransform: true,
	signatures: []signature{{header: "X-Powered-By", substring: "next.js"}},
	settings: settings{
		compression:       "set `compress: false`",
		idleTimeout:       "raise `experimental.proxyTimeout` (default 30 s) if a rewrite forwards the request",
		firstByteDeadline: "raise `experimental.proxyTimeout` (default 30 s) if a rewrite forwards the request",
	},
}

// products is ordered from the usual outermost hop to the server. The comment of an entry names the source of its
// settings.
var products = []*Product{
	{
		// developers.cloudflare.com: zone settings, error 524, and detecting a challenge page.
		Name: "Cloudflare", IsIntermediary: true,
		signatures:            []signature{{header: "Cf-Ray"}},
		ownResponseSignatures: []signature{{header: "Cf-Mitigated"}, {header: "Cf-Ray", absentHeader: "Cf-Cache-Status"}},
		settings: settings{
			buffering:         "turn response buffering off, and use a named tunnel instead of a quick one",
			idleTimeout:       "raise the zone's `proxy_read_timeout` (Enterprise plans only)",
			firstByteDeadline: "raise the zone's `proxy_read_timeout` (Enterprise plans only)",
			bodySize:          "raise the zone's maximum upload size, which its plan limits",
			rejection:         "find the rule by the `CF-Ray` value in the security events, and add a WAF rule that skips it for the API",
		},
	},
	{
		// CloudFront API reference: Origin and CustomOriginConfig.
		Name: "Amazon CloudFront", IsIntermediary: true,
		signatures:            []signature{{header: "X-Amz-Cf-Id"}, {header: "Via", substring: "cloudfront"}},
		ownResponseSignatures: []signature{{header: "Server", substring: "cloudfront"}},
		settings: settings{
			idleTimeout:       "raise the origin's `OriginReadTimeout` (default 30 s)",
			totalDeadline:     "remove the origin's `ResponseCompletionTimeout`",
			firstByteDeadline: "raise the origin's `OriginReadTimeout` (default 30 s)",
			rejection:         "check the distribution's allowed methods and its AWS WAF rules",
		},
	},
	{
		// API Gateway developer guide: response transfer mode. X-Amzn-Requestid is no signature, because Lambda and
		// most other AWS services send it too.
		Name: "Amazon API Gateway", IsIntermediary: true, buffersByDefault: true,
		signatures: []signature{{header: "X-Amz-Apigw-Id"}, {header: "Apigw-Requestid"}},
		settings: settings{
			buffering:         "set the integration's `responseTransferMode` to `STREAM` (REST APIs only)",
			idleTimeout:       "use a Regional endpoint, whose idle timeout is 5 min instead of 30 s",
			totalDeadline:     "raise the integration's `timeoutInMillis` (up to 15 min with `responseTransferMode` `STREAM`)",
			firstByteDeadline: "raise the integration's `timeoutInMillis` (default 29 s; up to 15 min with `responseTransferMode` `STREAM`)",
			bodySize:          "keep requests below the fixed limit of 10 MB",
		},
	},
	{
		// Application Load Balancer guide: load balancer attributes, and Lambda targets.
		Name: "AWS Elastic Load Balancing", IsIntermediary: true, forwardsWithoutSignature: true,
		ownResponseSignatures: []signature{{header: "Server", substring: "awselb"}},
		settings: settings{
			idleTimeout:       "raise `idle_timeout.timeout_seconds` (default 60 s)",
			firstByteDeadline: "raise `idle_timeout.timeout_seconds` (default 60 s)",
			bodySize:          "use an IP or instance target, because a Lambda target accepts only 1 MB",
			upstreamFailure:   "keep `idle_timeout.timeout_seconds` (default 60 s) below the server's keep-alive timeout",
			rejection:         "check the listener rules and the AWS WAF rules",
		},
	},
	{
		// learn.microsoft.com: configure an API for server-sent events.
		Name: "Azure API Management", IsIntermediary: true, buffersByDefault: true,
		signatures: []signature{{header: "Apim-Request-Id"}},
		settings: settings{
			buffering:         "use `<forward-request buffer-response=\"false\"/>`, without body logging or `validate-content`",
			idleTimeout:       "keep each silence below the fixed idle timeout of 4 min",
			firstByteDeadline: "raise `timeout` in `<forward-request>`",
		},
	},
	{
		// cloud.google.com: configure the request timeout.
		Name: "Google Cloud", IsIntermediary: true,
		signatures: []signature{{header: "Server", substring: "google frontend"}, {header: "Via", substring: " google"}},
		settings: settings{
			totalDeadline:     "raise the request timeout of Cloud Run (default 5 min) or the timeout of the load balancer's backend service",
			firstByteDeadline: "raise the request timeout of Cloud Run (default 5 min) or the timeout of the load balancer's backend service",
		},
	},
	{
		// vercel.com/docs/functions: duration and limitations.
		Name: "Vercel", IsIntermediary: true,
		signatures: []signature{{header: "X-Vercel-Id"}, {header: "Server", substring: "vercel"}},
		settings: settings{
			totalDeadline:     "raise the function's `maxDuration`",
			firstByteDeadline: "raise the function's `maxDuration`",
			bodySize:          "keep requests below the fixed limit of 4.5 MB",
		},
	},
	{
		// developer.konghq.com: configuring Kong Gateway to support SSE.
		Name: "Kong", IsIntermediary: true, buffersByDefault: true,
		signatures:            []signature{{header: "Via", substring: "kong/"}, {header: "X-Kong-Upstream-Latency"}, {header: "X-Kong-Request-Id"}},
		ownResponseSignatures: []signature{{header: "Server", substring: "kong/", absentHeader: "X-Kong-Upstream-Latency"}},
		settings: settings{
			buffering:         "set `response_buffering: false` on the route",
			idleTimeout:       "raise the service's `read_timeout` (default 60 s)",
			firstByteDeadline: "raise the service's `read_timeout` (default 60 s)",
			bodySize:          "raise `nginx_http_client_max_body_size`, or the limit of the request-size-limiting plugin",
			rejection:         "check the access control and rate limiting plugins of the route",
		},
	},
	// Measured with nginx 1.22.
	nginx,
	{
		// envoyproxy.io: the FAQ on timeouts and on 413, and the ext_proc ProcessingMode. The buffer filter does not
		// apply to responses.
		Name: "Envoy", IsIntermediary: true,
		signatures: []signature{{header: "Server", substring: "envoy"}, {header: "X-Envoy-Upstream-Service-Time"}},
		settings: settings{
			buffering:         "set `response_body_mode: STREAMED` in an ext_proc filter, and disable any Lua or Wasm filter that reads the response body",
			compression:       "take `text/event-stream` out of the compressor filter's `content_type`",
			idleTimeout:       "raise the route's `idle_timeout`",
			totalDeadline:     "set the route's `timeout: 0s` (default 15 s) and rely on its `idle_timeout`",
			firstByteDeadline: "set the route's `timeout: 0s` (default 15 s) and rely on its `idle_timeout`",
			bodySize:          "raise `per_connection_buffer_limit_bytes`, or `max_request_bytes` of the buffer filter",
		},
	},
	{
		// Measured with Caddy 2.
		Name: "Caddy", IsIntermediary: true,
		signatures: []signature{{header: "Server", substring: "caddy"}, {header: "Via", substring: "caddy"}},
		settings: settings{
			buffering:         "remove `response_buffers` and set `flush_interval -1` in `reverse_proxy`",
			compression:       "upgrade it, or keep `text/event-stream` out of the `match` block of `encode`",
			idleTimeout:       "raise `read_timeout` in the `transport http` block",
			totalDeadline:     "remove the `write` timeout from the server options",
			firstByteDeadline: "raise `response_header_timeout` and `read_timeout` in the `transport http` block",
			bodySize:          "raise `max_size` in `request_body`",
		},
	},
	{
		// Measured with Traefik 3.7, which has no idle timeout for a response.
		Name: "Traefik", IsIntermediary: true, forwardsWithoutSignature: true,
		signatures: []signature{{header: "Server", substring: "traefik"}, {header: "Via", substring: "traefik"}},
		settings: settings{
			buffering:         "remove the `buffering` middleware from the router",
			compression:       "add `text/event-stream` to `excludedContentTypes` of the `compress` middleware",
			totalDeadline:     "set the entry point's `respondingTimeouts.writeTimeout` to 0",
			firstByteDeadline: "raise `forwardingTimeouts.responseHeaderTimeout` of the `serversTransport`",
			bodySize:          "raise `maxRequestBodyBytes` of the `buffering` middleware",
		},
	},
	{
		// Measured with HAProxy 2.
		Name: "HAProxy", IsIntermediary: true, forwardsWithoutSignature: true,
		errorPageTexts: []string{"The server didn't respond in time.", "No server is available to handle this request."},
		settings: settings{
			compression:       "take `text/event-stream` out of `compression type`",
			idleTimeout:       "raise `timeout server`",
			firstByteDeadline: "raise `timeout server`",
		},
	},
	{
		// learn.microsoft.com: handlers and requestLimits.
		Name: "IIS", IsIntermediary: true, buffersByDefault: true,
		signatures: []signature{{header: "Server", substring: "microsoft-iis"}},
		settings: settings{
			buffering:   "set `responseBufferLimit=\"0\"` on the handler",
			compression: "turn dynamic compression off for `text/event-stream`",
			bodySize:    "raise `maxAllowedContentLength` in `requestLimits`",
		},
	},
	// The source of Next.js: router-utils/proxy-request.ts.
	nextJS,
	{
		// The README of the compression middleware.
		Name: "Express", honorsNoTransform: true,
		signatures: []signature{{header: "X-Powered-By", substring: "express"}},
		settings:   settings{compression: "call `res.flush()` after each event"},
	},
	{
		// Measured with gunicorn: the arbiter kills a sync worker that is busy for --timeout, even while it writes.
		Name:           "gunicorn",
		signatures:     []signature{{header: "Server", substring: "gunicorn"}},
		errorPageTexts: []string{"<h1><p>Internal Server Error</p></h1>"},
		settings: settings{
			totalDeadline:   gunicornWorkerSetting,
			upstreamTimeout: gunicornWorkerSetting,
			connectionReset: "look for `WORKER TIMEOUT` in the log; if it is there, " + gunicornWorkerSetting,
		},
	},
}

const gunicornWorkerSetting = "use `--worker-class gthread` or an async worker, because `--timeout` (default 30 s) kills a sync worker during a request"
