package app

import (
	"io"
	"net"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/config"
	"github.com/uhp-probe/uhp-probe/internal/output/admin"
)

func TestOpenAdminFallsBackOnlyForDefaultAddress(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	address := taken.Addr().String()
	for _, isDefault := range []bool{true, false} {
		p := newPipeline(&config.Config{Admin: address, AdminIsDefault: isDefault}, "", io.Discard)
		err := p.openAdmin(admin.Options{BuildReport: p.buildReport})
		if refused := err != nil && strings.Contains(err.Error(), address); refused == isDefault || (p.webUIURL != "") != isDefault {
			t.Errorf("default: %v, page at %q, error: %v", isDefault, p.webUIURL, err)
		}
		p.closeWithStatus(0, nil)
	}
}
