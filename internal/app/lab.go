package app

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

// RunLab runs a mock server on address until ctx ends.
func RunLab(ctx context.Context, address string, options mockserver.Options, stdout io.Writer) error {
	listener, stop, err := startMockServer(address, options)
	if err != nil {
		return err
	}
	defer stop()
	printURL(stdout, getListenerURL(listener, false).String())
	<-ctx.Done()
	return nil
}

func startMockServer(address string, options mockserver.Options) (l net.Listener, stop func(), err error) {
	handler, err := mockserver.New(options)
	if err != nil {
		return nil, nil, err
	}
	if l, err = listenTCP("--listen", address); err != nil {
		handler.Close()
		return nil, nil, err
	}
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: time.Minute, Protocols: new(http.Protocols), ErrorLog: log.New(io.Discard, "", 0),
	}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	go func() { _ = server.Serve(l) }() // it only returns once stopped
	return l, func() {
		handler.Close()
		if callWithCloseTimeout(server.Shutdown) != nil {
			_ = server.Close()
		}
	}, nil
}
