package app

import "github.com/uhp-probe/uhp-probe/internal/store/sqlite"

func (s *service) openHistory() error {
	store, err := sqlite.Open(sqlite.Options{
		Dir: s.config.StateDir, MaxAge: s.config.HistoryMaxAge, MaxSize: s.config.HistoryMaxSize,
		GetRuleCounts: s.getRuleCounts, Losses: &s.losses, Log: s.console,
	})
	if err != nil {
		return err
	}
	s.history, s.outputs = store, append(s.outputs, store)
	s.onClose(store.Close)
	return nil
}
