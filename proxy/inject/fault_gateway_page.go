package inject

import (
	"net/http"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

var gatewayPageDefinition = &definition{
	name: "gateway-page", kind: Broken, scope: scopeRequest,
	description: "Respond with a gateway's HTML page and status 502, without contacting the server.",
	newFault: func(arguments) fault {
		return localResponse{
			injection: traffic.Injection{Status: http.StatusBadGateway},
			header:    http.Header{"Content-Type": {"text/html"}},
			body:      "<html>\n<head><title>502 Bad Gateway</title></head>\n<body>\n<h1>502 Bad Gateway</h1>\n<p>uhp-probe injected this page.</p>\n</body>\n</html>\n",
		}
	},
}
