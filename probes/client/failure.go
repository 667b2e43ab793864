package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
)

// describeFailure returns the End and the error for a transport error. If ctx was cancelled, the ending is
// ClientClosed, because the server is not at fault.
func describeFailure(ctx context.Context, ending traffic.Ending, message string, err error) (traffic.End, error) {
	if ctx.Err() != nil {
		return traffic.End{At: time.Now(), Ending: traffic.ClientClosed}, fmt.Errorf("%s: %w", message, context.Cause(ctx))
	}
	cause := message + ": " + upstream.DescribeError(err)
	return traffic.End{At: time.Now(), Ending: ending, Cause: cause}, errors.New(cause)
}
