package app

import (
	"github.com/uhp-probe/uhp-probe/internal/capture/recorder"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

func (s *service) startRecorder() error {
	cfg := s.config
	if cfg.Record == "" {
		return nil
	}
	r, err := recorder.New(cfg.Record, recorder.Options{
		Redact: cfg.RecordRedact, MaxSize: cfg.RecordMaxSize, Loss: &s.losses,
		OnError: func(err error) { s.console.Warnf("the recording is losing traffic: %v", err) },
	})
	if err != nil {
		return err
	}
	if r.RenamedPath != "" {
		s.console.Infof("the earlier recording is now %s", r.RenamedPath)
	}
	s.observer = traffic.NewMultiObserver(s.observer, r)
	s.onClose(r.Close)
	return nil
}
